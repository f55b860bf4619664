"""Python imports this as it starts, since its folder is on PYTHONPATH. Even Python 2 must be able to parse it."""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))


def _start_probe(readings_file):
    # type: (str) -> None
    try:
        from loadlab_probe.output import report_problem
    except Exception:
        return  # A Python too old or too different even to say so.

    try:
        from loadlab_probe.launch import launch

        launch(readings_file)
    except Exception as error:
        report_problem(readings_file, "did not start, and needs CPython 3.8 or newer: " + repr(error))


def _start_in_private(readings_file):
    # type: (str) -> None
    """The probe gets its own copies of what it imports, as the service may have a `token.py` or `json.py` itself."""
    path, before = sys.path[:], set(sys.modules)
    library = os.path.dirname(os.__file__)
    sys.path[:] = [_folder] + path[path.index(library) if library in path else 0 :]
    try:
        _start_probe(readings_file)
    finally:
        sys.path[:] = path
        for name in set(sys.modules).difference(before, sys.builtin_module_names, ["uwsgi"]):
            del sys.modules[name]


def _import_hidden_module():
    # type: () -> None
    """Runs the sitecustomize that this one hides, if there is one, and lets it take this one's place."""
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
if os.environ.get("LOADLAB_PROBE_FILE"):
    _start_in_private(os.path.abspath(os.environ["LOADLAB_PROBE_FILE"]))
_import_hidden_module()
