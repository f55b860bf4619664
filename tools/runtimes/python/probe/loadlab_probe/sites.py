"""What is known of each place in the code, worked out once."""

from __future__ import annotations

from operator import methodcaller
from types import BuiltinFunctionType

from .clients import is_calling
from .project import Project, function_name
from .routes import is_handler, request_argument
from .snapshot import Place, Readers
from .variables import can_read

MOST_SITES = 20_000
COROUTINE_FLAGS = 0x80 | 0x200
# A function's first instructions, which make its cells, come before any of its lines.
ENTRY_BYTES = 16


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
        self.row = (function_name(getattr(code, "co_qualname", code.co_name)), file, line or None, own)
        # Filled in if a thread is found to stand here.
        self.callee: str | None = None
        # How many more times a thread that stood here was blocked than running.
        self.blocked_lead = 0

    def reader(self) -> methodcaller | None:
        """What to take from the variables of a frame that stands here: all of them, a request, or nothing."""
        if not (self._argument or self.runs_loop):
            return None
        # Only this frame has a uvloop. On 3.12 its `except` looks like a loop that replaces a variable.
        if self.module != "asyncio.runners" and not can_read(self.code, self.offset):
            return None
        return methodcaller("get", self._argument) if self._argument else methodcaller("copy")


class Sites:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._sites: dict[tuple[int, int], Site] = {}
        self.readers: Readers = {}
        self.has_seen_call = False

    def at(self, place: Place) -> Site:
        code, offset = place[:2]
        # A site keeps its code alive, so the id stays unique.
        key = (id(code), offset)
        site = self._sites.get(key)
        if site is None:
            site = self._sites[key] = Site(place, *self._project.describe(code.co_filename))
            self.has_seen_call |= is_calling(site.module, site.function)
            reader = site.reader()
            if reader:
                self.readers[key] = reader
        return site

    def forget_if_full(self) -> None:
        if len(self._sites) > MOST_SITES:
            self.readers.clear()
            self._sites.clear()
