"""The pool of threads that serves requests. It is found through the Thread object of one that was seen to serve one."""

from __future__ import annotations

import sys
from typing import Any, Callable

from . import uwsgi
from .objects import attributes, defines, known_threads
from .sites import Site
from .threads import Seen

# Gives the threads that a pool has, the most that it may have, and the work that waits for one.
Gauge = Callable[[], "tuple[int, int, int | None]"]

ROOT_FRAMES = 5


def _executor(thread: dict[str, Any]) -> Gauge:
    reference = thread["_args"][0]
    return lambda: (len(reference()._threads), reference()._max_workers, reference()._work_queue.qsize())


def _waitress(thread: dict[str, Any]) -> Gauge:
    dispatcher = thread["_target"].__self__
    return lambda: (len(dispatcher.threads), len(dispatcher.threads), len(dispatcher.queue))


def _anyio(thread: dict[str, Any]) -> Gauge:
    workers = attributes(thread.get("pool")).get("workers") or thread["workers"]
    by_loop = list(sys.modules["anyio.lowlevel"]._run_vars.values())
    (limiter,) = (value for of_loop in by_loop for value in list(of_loop.values()) if defines(value, "total_tokens"))
    return lambda: (len(workers), int(limiter.total_tokens), len(limiter._wait_queue))


# By the function in which a pool's threads take work.
POOLS = {
    ("concurrent.futures.thread", "_worker"): _executor,
    ("waitress.task", "handler_thread"): _waitress,
    ("anyio._backends._asyncio", "run"): _anyio,
}
# These are other projects' private fields. If they change, the pool's size is left out.
UNREADABLE = (AttributeError, LookupError, OverflowError, TypeError, ValueError)


def _kind_of_pool(stack: list[Site]) -> tuple[str, str] | None:
    return next((key for key in ((site.module, site.function) for site in stack[:ROOT_FRAMES]) if key in POOLS), None)


def has_work(stack: list[Site]) -> bool:
    return _kind_of_pool(stack) is not None and any(
        site.own or (site.module, site.function) == ("concurrent.futures.thread", "run") for site in stack
    )


class Pool:
    def __init__(self) -> None:
        self._gauge: Gauge | None = None
        self._has_served = False

    def notice(self, seen: Seen) -> None:
        """Takes a thread that is serving a request."""
        self._has_served = True
        if self._gauge:
            return
        kind = _kind_of_pool(seen.stack)
        threads = uwsgi.worker_threads() or int(seen.is_launched)
        if kind:
            try:
                self._gauge = POOLS[kind](attributes(known_threads()[seen.ident]))
            except UNREADABLE:
                self._gauge = None
        elif threads:
            # Requests beyond those wait where only the kernel sees them.
            self._gauge = lambda: (threads, threads, None)

    def figures(self, busy: int) -> dict[str, object]:
        try:
            if self._gauge:
                threads, most, queue = self._gauge()
                size = {"threads": threads, "maxThreads": most, "busyThreads": min(busy, threads)}
                return {**size} if queue is None else {**size, "queue": queue}
        except UNREADABLE:
            self._gauge = None
        return {"threads": busy, "busyThreads": busy} if self._has_served else {}
