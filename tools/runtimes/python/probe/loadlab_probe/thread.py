"""The probe's thread, which takes no signal, causes no warning, and is gone before Python shuts down."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _warnings
import os
import sys
from _thread import _count, allocate_lock, start_new_thread
from typing import Callable

from .borrowed import blocking, postponed_collection

LONGEST_STOP_SECONDS = 1.0


class ProbeThread:
    """Unknown to the threading module, so nothing waits for it or counts it."""

    def __init__(self, work: Callable[[ProbeThread], None]) -> None:
        self.pid = os.getpid()
        self._wanted, self._running = allocate_lock(), allocate_lock()
        self._wanted.acquire()
        self._running.acquire()
        _start_without_signals(lambda: self._run(work))

    def _run(self, work: Callable[[ProbeThread], None]) -> None:
        postponed_collection.take()
        try:
            work(self)
        finally:
            postponed_collection.give_back()
            self._running.release()

    def is_running(self) -> bool:
        return self.pid == os.getpid() and self._running.locked()

    def pause(self, seconds: float) -> bool:
        """Gives whether to go on."""
        return not blocking(self._wanted.acquire, True, max(0, seconds))

    def stop(self) -> None:
        """Python ends a thread that outlives it with pthread_exit, which aborts the process if libgcc cannot load."""
        if self.is_running():
            self._wanted.release()
            self._running.acquire(True, LONGEST_STOP_SECONDS)


def _start_without_signals(run: Callable[[], None]) -> None:
    """A thread inherits its mask, so there is no moment at which this one could take a signal."""
    if not hasattr(_signal, "pthread_sigmask"):
        start_new_thread(run, ())
        return
    mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, ())
    try:
        _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        start_new_thread(run, ())
    finally:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)


class ForkWarning:
    """From 3.12, Python warns of a fork beside other threads. This filter drops one warning that is only about ours."""

    def __init__(self) -> None:
        self._filter = ("ignore", self, DeprecationWarning, None, 0)
        self._filters: list[object] = []
        self._is_expected = False

    def expect(self) -> None:
        self.forget()
        if _thread_count() <= 2:
            warnings = sys.modules.get("warnings", _warnings)
            # Python 3.14 may keep filters for each context.
            self._filters = warnings._get_filters() if hasattr(warnings, "_get_filters") else warnings.filters
            self._filters.insert(0, self._filter)
            self._is_expected = True

    def match(self, message: str) -> bool:
        """Python calls this as it would a regular expression's."""
        matches = self._is_expected and "is multi-threaded, use of fork" in message
        if matches:
            self.forget()
        return matches

    def forget(self) -> None:
        self._is_expected = False
        if self._filter in self._filters:
            self._filters.remove(self._filter)


def _thread_count() -> int:
    try:
        return len(os.listdir("/proc/self/task"))
    except OSError:
        return _count() + 1
