"""Finds the event loops that serve requests: asyncio's, uvloop's and gevent's."""

from __future__ import annotations

import gc
import sys

from . import uwsgi
from .heartbeat import AsyncioHeartbeat, GeventHeartbeat, Heartbeat
from .objects import attributes
from .threads import Seen


class Loops:
    def __init__(self, main_ident: int) -> None:
        self.by_thread: dict[int, Heartbeat] = {}
        self._main_ident = main_ident
        self._searched_for_hub: set[int] = set()
        self._busy_seconds = 0.0

    def notice(self, seen: Seen) -> None:
        """The server's loop is on the main thread, or is seen to run a request. One that a handler runs is not."""
        if seen.ident in self.by_thread or (seen.request_at is None and seen.ident != self._main_ident):
            return
        try:
            if seen.loop is not None:
                self.by_thread[seen.ident] = AsyncioHeartbeat(seen.loop)
            elif _serves_with_gevent(seen) and seen.ident not in self._searched_for_hub:
                self._searched_for_hub.add(seen.ident)
                self.by_thread[seen.ident] = GeventHeartbeat(_hub_of(seen.ident))
        except (AttributeError, RuntimeError):
            pass  # It has just been closed, there is no hub, or gevent is older than 21.1.

    def runs_request(self, seen: Seen) -> bool:
        """Whether the thread's request is in a coroutine or a greenlet, so that a loop of some kind runs it."""
        if seen.request_at is None:
            return False
        is_greenlet = seen.ident == self._main_ident and not seen.is_launched and not uwsgi.worker_threads()
        return is_greenlet or any(site.is_task for site in seen.stack[: seen.request_at + 1])

    def figures(self) -> dict[str, object]:
        for beat in self.by_thread.values():
            beat.is_wanted = beat.is_running()
        self.by_thread = {ident: beat for ident, beat in self.by_thread.items() if beat.is_wanted}
        if not self.by_thread:
            return {}
        delays, busy = zip(*(beat.read() for beat in self.by_thread.values()))
        self._busy_seconds += max(busy)
        return {"loopDelayMs": round(max(delays) * 1000), "loopBusySeconds": round(self._busy_seconds, 4)}


def _serves_with_gevent(seen: Seen) -> bool:
    root = seen.stack[0].module
    if uwsgi.has_option("gevent"):
        return uwsgi.is_worker() and (root == "gevent.hub" or seen.request_at is not None)
    return root.startswith("gevent.") and root != "gevent.threadpool" and "gevent.baseserver" in sys.modules


def _hub_of(ident: int) -> object:
    """gevent tells only a thread itself which hub it has. This searches the whole heap, and so is done once."""
    kind = attributes(sys.modules.get("gevent.hub")).get("Hub")
    kinds = [kind, *kind.__subclasses__()] if kind else []
    hubs = (value for value in gc.get_referrers(*kinds) if any(type(value) is each for each in kinds))
    return next((hub for hub in hubs if hub.thread_ident == ident and hub.loop is not None), None)
