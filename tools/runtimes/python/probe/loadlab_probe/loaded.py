"""The files of code that the process has loaded, which prove whose code a run measured."""

from __future__ import annotations

import os
import sys

from .objects import attributes
from .output import append_bytes


class LoadedFiles:
    def __init__(self, path: str, start_folder: str) -> None:
        self._path = path
        self._start_folder = start_folder
        self._names: set[str] = set()
        # The probe's own files are no part of the service.
        self._probe = os.path.join(os.path.realpath(os.path.dirname(os.path.dirname(__file__))), "")
        self._written: set[str] = set()

    def write_new(self) -> None:
        names = _module_files() - self._names
        files = {file for file in map(self._resolve, names) if file and not file.startswith(self._probe)}
        lines = b"".join(os.fsencode(file) + b"\n" for file in sorted(files - self._written))
        if not lines or append_bytes(self._path, lines):
            self._names |= names
            self._written |= files

    def _resolve(self, name: str) -> str | None:
        # A relative name, as uWSGI gives, dates from before the service could change its working folder.
        path = os.path.join(self._start_folder, name)
        if os.path.isfile(path):
            return os.path.realpath(path)
        # A file inside a zip archive has no real path but through the archive's.
        return os.path.realpath(name) if os.path.isabs(name) or os.path.isfile(name) else None


def _module_files() -> set[str]:
    modules = sys.modules.copy().values()
    # A lazy module has its file before it is loaded, and changes its class once it is.
    lazy = attributes(sys.modules.get("importlib.util")).get("_LazyModule")
    files = (attributes(module).get("__file__") for module in modules if type(module) is not lazy)
    return {file for file in files if type(file) is str}
