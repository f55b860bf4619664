"""Each thread as a snapshot found it."""

from __future__ import annotations

from typing import Any

from .objects import attributes, defines
from .routes import request_in
from .sites import Site, Sites
from .snapshot import take_snapshot

LAUNCH_MODULES = ("__main__", "runpy")


class Seen:
    def __init__(self, ident: int) -> None:
        self.ident = ident
        # Root first.
        self.stack: list[Site] = []
        # Where in the stack it begins to serve a request, and which one if that can be read.
        self.request_at: int | None = None
        self.request: str | None = None
        # The asyncio loop that it runs outside any request.
        self.loop: Any = None

    @property
    def is_launched(self) -> bool:
        """The stack reaches down to the program's start, as that of a greenlet or another thread does not."""
        return self.stack[0].module in LAUNCH_MODULES


def look_at_threads(sites: Sites) -> list[Seen]:
    leaves, callers, places, values = take_snapshot(sites.readers)
    # The service's objects are let go before anything that takes time.
    loops = {frame: _running_loop(values.pop(frame)) for frame in list(values) if sites.at(places[frame]).runs_loop}
    requests = {frame: request_in(values.pop(frame)) for frame in list(values)}

    threads = []
    for ident, leaf in leaves.items():
        frames = [leaf]
        while callers[frames[-1]] in places:
            frames.append(callers[frames[-1]])
        seen = Seen(ident)
        for frame in reversed(frames):
            site = sites.at(places[frame])
            seen.request = seen.request or requests.get(frame)
            if seen.request_at is None and (seen.request or site.is_handler):
                seen.request_at = len(seen.stack)
            if seen.request_at is None:
                seen.loop = loops.get(frame) or seen.loop
            seen.stack.append(site)
        threads.append(seen)
    sites.forget_if_full()
    return threads


def _running_loop(variables: Any) -> object:
    """uvloop has no frames, so a loop is looked for in the function that started it."""
    held = (*variables.values(), *attributes(variables.get("self")).values())
    return next((value for value in held if defines(value, "call_soon_threadsafe") and value.is_running()), None)
