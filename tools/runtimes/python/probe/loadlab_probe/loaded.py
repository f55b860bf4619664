"""The files of code that the process has loaded, which prove whose code a run measured."""

from __future__ import annotations

import os
import sys
from time import monotonic

from .objects import attributes
from .output import append_bytes

LOOK_SECONDS = 0.3
# Going through all modules is dear. While their number stays the same, only a lazy or a replaced one can be new.
FULL_LOOK_SECONDS = 1.5
# Beside a busy thread each system call takes milliseconds, so a long list is worked off in turns.
TURN_SECONDS = 0.02


class LoadedFiles:
    def __init__(self, path: str) -> None:
        self.due = 0.0
        self._module_count = 0
        self._full_look_due = 0.0
        self._path = path
        self._start_folder = os.getcwd()
        self._names: set[str] = set()
        self._real_folders: dict[str, str] = {}
        # sitecustomize is the one module of the probe's that stays in sys.modules.
        probe = os.path.dirname(os.path.dirname(__file__))
        self._written = {os.path.realpath(os.path.join(probe, "sitecustomize.py"))}

    def update(self) -> None:
        began = monotonic()
        if began < self.due:
            return
        if len(sys.modules) == self._module_count and began < self._full_look_due:
            self.due = began + LOOK_SECONDS
            return
        module_count = len(sys.modules)
        # The user's own come first: they are last in this list.
        libraries = (sys.prefix, sys.base_prefix)
        names = sorted(_module_files() - self._names, key=lambda name: not name.startswith(libraries))
        files = set()
        end = monotonic() + TURN_SECONDS
        while names and monotonic() < end:
            self._names.add(names[-1])
            files.add(self._resolve(names.pop()))
        lines = b"".join(os.fsencode(file) + b"\n" for file in sorted(files - self._written))
        if lines and not append_bytes(self._path, lines):
            # As when the service has run out of descriptors. All that is not written is tried again.
            self._names.clear()
            files.clear()
            module_count = 0
        self._written |= files
        self._module_count, self._full_look_due = 0 if names else module_count, began + FULL_LOOK_SECONDS
        self.due = end + TURN_SECONDS if names else began + LOOK_SECONDS

    def _resolve(self, name: str) -> str:
        path = os.path.join(self._start_folder, name)
        # A relative name, as uWSGI gives, may date from before or after a change of the working folder.
        if path != name and not os.path.exists(path):
            path = os.path.abspath(name)
        if os.path.islink(path):
            return os.path.realpath(path)
        folder, file = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], file)


def _module_files() -> set[str]:
    modules = sys.modules.copy().values()
    # A lazy module has its file before it is loaded, and changes its class once it is.
    lazy = attributes(sys.modules.get("importlib.util")).get("_LazyModule")
    files = (attributes(module).get("__file__") for module in modules if type(module) is not lazy)
    # Some modules that were never a file have a word or "<stdin>" there.
    return {file for file in files if type(file) is str and (os.path.isabs(file) or "." in file)}
