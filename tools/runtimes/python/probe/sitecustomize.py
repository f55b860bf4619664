"""Python imports this as it starts, since its folder is on PYTHONPATH. Even Python 2 must be able to parse it."""

import os
import sys


def _start_probe():
    # type: () -> None
    readings_file = os.environ.get("LOADLAB_PROBE_FILE")
    if not readings_file:
        return
    try:
        from loadlab_probe.output import report_problem
    except SyntaxError:
        return  # A Python too old even to say so.

    try:
        from loadlab_probe.recorder import start

        stacks_file, loaded_file = os.environ.get("LOADLAB_STACKS_FILE"), os.environ.get("LOADLAB_LOADED_FILE")
        start(readings_file, stacks_file, loaded_file, os.environ.get("LOADLAB_PROJECT", "."))
    except Exception as error:
        report_problem(readings_file, "did not start, and needs CPython 3.8 or newer", error)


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


_start_probe()
_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
_import_hidden_module()
