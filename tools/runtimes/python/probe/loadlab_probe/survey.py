"""Looks at every thread: whether it serves a request, where it is, and what it is doing there."""

from __future__ import annotations

from _thread import _count
from time import monotonic, sleep
from typing import Callable

from . import uwsgi
from .activity import NO_CALL, blocked_in, callee
from .borrowed import blocking, quick_switching
from .clocks import Clocks
from .loops import Loops
from .pools import Pool, has_work
from .routes import Routes
from .sites import Site, Sites
from .snapshot import Unsafe
from .stacks_file import Sample
from .threads import Seen, look_at_threads

AWAITING_INTERPRETER = (("(waiting for the interpreter's lock)", None, None, False),)
SERVER_LOOPS = {"serve_forever", "run_forever", "run_app", "serve", "run"}
NOT_SERVERS = ("threading", "subprocess", "multiprocessing", "concurrent")
SHORTEST_GAP_SECONDS = 0.001
LONGEST_GAP_SECONDS = 0.006
# A sleep overruns by less, unless the probe has to wait for the interpreter.
OVERRUN_SECONDS = 0.0002
# A loop is found the second time that its thread is seen.
MOST_SAMPLES_WITHOUT_LOOP = 3


class Survey:
    def __init__(self, sites: Sites, main_ident: int, report: Callable[[str], None]) -> None:
        self._sites = sites
        self._report = report
        self._reported: set[str] = set()
        self._clocks = Clocks(main_ident)
        self._routes = Routes()
        self._loops = Loops(main_ident)
        self._pool = Pool()
        self._most_threads = self._thread_count = 0
        self._busy_threads = 0
        self._samples_without_loop: dict[int, int] = {}
        self._lock_wait_seconds = 0.0
        self._waited_seconds = self._switch_seconds = 0.0
        self._taken = monotonic()

    def figures(self) -> dict[str, object]:
        lock_wait = {"lockWaitSeconds": round(self._lock_wait_seconds, 3)} if self._most_threads else {}
        return {**self._pool.figures(self._busy_threads), **self._loops.figures(), **lock_wait}

    def take(self) -> list[Sample]:
        """Each sample stands for the time since the last: a busy interpreter lets the probe in less often."""
        self._clocks.open_gap()
        self._wait_for_fair_moment()
        self._clocks.close_gap()
        now = monotonic()
        seconds, self._taken = now - self._taken, now
        self._busy_threads = 0
        try:
            self._thread_count = _count()
            threads = look_at_threads(self._sites)
            self._most_threads = max(self._most_threads, len(threads), uwsgi.worker_threads() or 0)
            return list(filter(None, (self._sample(seen, seconds) for seen in threads)))
        except Unsafe as reason:
            self._report_once("unsafe", f"did not watch threads or event loops, which is not safe where {reason}.")
        except Exception as error:
            self._report_once("missed", f"missed a sample: {error!r}")
        return []

    def _report_once(self, kind: str, what: str) -> None:
        if kind not in self._reported:
            self._reported.add(kind)
            self._report(what)

    def _wait_for_fair_moment(self) -> None:
        """The probe wakes when the service lets go of the interpreter, which it mostly does to send a reply.

        Python takes it by force only after 5 ms, so a shorter handler would never be seen. The probe shortens that
        only in a process with one thread: several would take turns at places where they otherwise do not.
        """
        # The clock's last digits are random enough, and leave the service's own random numbers alone.
        gap = SHORTEST_GAP_SECONDS + monotonic() * 997 % (LONGEST_GAP_SECONDS - SHORTEST_GAP_SECONDS)
        if self._most_threads == 1 and _count() == self._thread_count:
            quick_switching.take()
        due = monotonic() + gap
        blocking(sleep, gap)
        self._waited_seconds = monotonic() - due
        self._switch_seconds = quick_switching.in_effect()
        quick_switching.give_back()

    def _sample(self, seen: Seen, seconds: float) -> Sample | None:
        sites = _without_launch(seen.stack)
        leaf = sites[-1]
        name = callee(leaf)
        has_run = self._clocks.has_run(seen.ident)
        leaf.blocked_lead += self._clocks.is_blocked(seen.ident) - has_run
        blocked = blocked_in(sites, name)
        computes = not blocked and (has_run or name == NO_CALL) and any(site.own for site in sites)
        if not (self._serves(seen) or computes) or leaf.module.startswith("loadlab_probe"):
            return None
        # Without --enable-threads an idle uWSGI keeps the interpreter, and lets the probe in as a request begins.
        if len(seen.stack) == 1 and leaf.is_entry:
            return None

        route = seen.request and self._routes.fold(seen.request)
        if blocked and self._clocks.awaits_interpreter(seen.ident):
            return Sample(AWAITING_INTERPRETER, "cpu", route, seconds)
        # It computed while the probe waited, and then let go by itself. This call is not where that time went.
        has_let_go = blocked or (name != NO_CALL and self._waited_seconds < self._switch_seconds)
        if has_run and has_let_go and self._waited_seconds > OVERRUN_SECONDS:
            return Sample((), "cpu", route, seconds)
        if blocked == "lock":
            self._lock_wait_seconds += seconds
        return Sample(tuple(site.row for site in sites), blocked or "cpu", route, seconds)

    def _serves(self, seen: Seen) -> bool:
        """Whether the thread is at work for a request. Whatever runs on an event loop holds requests up, and counts."""
        # uWSGI calls the application from C, so it is the root of the stack, whatever its arguments are called.
        root = seen.stack[0]
        if seen.request_at is None and len(root.arguments) >= 2 and uwsgi.worker_threads():
            seen.request_at = 0
        self._loops.notice(seen)
        if seen.ident in self._loops.by_thread:
            return self._loops.by_thread[seen.ident].is_at_work(seen.stack)
        if self._loops.runs_request(seen):
            self._samples_without_loop[seen.ident] = self._samples_without_loop.get(seen.ident, 0) + 1
            if self._samples_without_loop[seen.ident] > MOST_SAMPLES_WITHOUT_LOOP:
                self._report_once("loop", "did not watch the event loop that serves requests, as it could not find it.")
            return True
        # An event loop hands handlers to a pool, where no request is on the stack.
        if seen.request_at is None and not (self._loops.by_thread and has_work(seen.stack)):
            return False
        self._busy_threads += 1
        self._pool.notice(seen)
        return True


def _without_launch(sites: list[Site]) -> list[Site]:
    """The user's line that started the server is under all its stacks, and is not to blame for the server's work."""
    for at, site in enumerate(sites):
        if site.is_coroutine or site.function.startswith("do_") or "environ" in site.arguments:
            break
        if not site.own and site.function in SERVER_LOOPS and not site.module.startswith(NOT_SERVERS):
            return sites[at:]
    return sites
