"""What is known of each place in the code, worked out once."""

from __future__ import annotations

import os
import sys
from operator import methodcaller
from types import BuiltinFunctionType

from .routes import is_handler, request_argument
from .snapshot import Place, Readers
from .variables import can_read

MOST_SITES = 20_000
PACKAGE_FOLDERS = {"site-packages", "dist-packages", "__pypackages__"}
COROUTINE_FLAGS = 0x80 | 0x200
# A function's first instructions, which make its cells, come before any of its lines.
ENTRY_BYTES = 16
COMPREHENSIONS = {"<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>"}


class Site:
    """One instruction of one function."""

    def __init__(self, place: Place, file: str | None, own: bool) -> None:
        code, self.offset, line, variables = place
        self.code = code
        module = variables.get("__name__")
        self.module = module if type(module) is str else ""
        self.function = code.co_name
        # As after `from time import sleep as nap`. The globals are not kept: a template's hold its request's objects.
        named = {name: variables.get(name) for name in code.co_names}
        self.builtins = {name: value.__name__ for name, value in named.items() if type(value) is BuiltinFunctionType}
        self.arguments = code.co_varnames[: code.co_argcount]
        self.is_coroutine = bool(code.co_flags & COROUTINE_FLAGS)
        self.is_task = self.is_coroutine or (self.module, self.function) == ("asyncio.events", "_run")
        self.is_handler = is_handler(self.function, self.arguments)
        self.is_entry = self.offset <= ENTRY_BYTES and line in (None, code.co_firstlineno)
        self._argument = request_argument(self.function, self.arguments)
        self.runs_loop = not self._argument and not {"run_until_complete", "run_forever"}.isdisjoint(code.co_names)
        self.own = own
        parts = getattr(code, "co_qualname", code.co_name).split(".")
        name = ".".join(part for part in parts if part != "<locals>" and part not in COMPREHENSIONS)
        self.row = (name or code.co_name, file, line or None, own)
        # Filled in if a thread is found to stand here.
        self.callee: str | None = None
        # How many more times a thread that stood here was blocked than running.
        self.blocked_lead = 0

    def reader(self) -> methodcaller | None:
        """What to take from the variables of a frame that stands here: all of them, a request, or nothing."""
        if not (self._argument or self.runs_loop) or not can_read(self.code, self.offset):
            return None
        return methodcaller("get", self._argument) if self._argument else methodcaller("copy")


class Sites:
    def __init__(self, project: str) -> None:
        self._start_folder = os.getcwd()
        self._project = os.path.join(os.path.realpath(project), "")
        libraries = [os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__))]
        libraries += [os.path.join(sys.prefix, scripts) for scripts in ("bin", "Scripts")]
        self._libraries = tuple(os.path.join(os.path.realpath(folder), "") for folder in libraries)
        self._sites: dict[tuple[int, int], Site] = {}
        self._files: dict[str, tuple[str | None, bool]] = {}
        self.readers: Readers = {}

    def at(self, place: Place) -> Site:
        code, offset = place[:2]
        # A site keeps its code alive, so the id stays unique.
        key = (id(code), offset)
        site = self._sites.get(key)
        if site is None:
            name = code.co_filename
            if name not in self._files:
                self._files[name] = self._describe(name)
            site = self._sites[key] = Site(place, *self._files[name])
            reader = site.reader()
            if reader:
                self.readers[key] = reader
        return site

    def forget_if_full(self) -> None:
        if len(self._sites) > MOST_SITES:
            self.readers.clear()
            self._sites.clear()
            self._files.clear()

    def _describe(self, name: str) -> tuple[str | None, bool]:
        if name.startswith("<"):
            return None, False
        path = os.path.normpath(os.path.join(self._start_folder, name))
        if PACKAGE_FOLDERS.intersection(path.split(os.sep)):
            return os.path.basename(path), False
        path = os.path.realpath(path)
        if path.startswith(self._libraries):
            return os.path.basename(path), False
        if path.startswith(self._project):
            return path[len(self._project) :].replace(os.sep, "/"), True
        return os.path.basename(path), path.endswith(".py")
