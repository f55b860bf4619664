"""Each thread's CPU time, which tells a thread that computes from one that is blocked. Only Linux gives it safely."""

from __future__ import annotations

import os
import sys
import time

from .objects import attributes, known_threads

# More than it takes to wake, find the interpreter locked, and wait again.
RAN_SECONDS = 0.0003


def _thread_cpu_seconds(main_ident: int) -> dict[int, float]:
    """By thread ident. pthread_getcpuclockid could crash on a thread that has ended, so this asks by native id."""
    seconds: dict[int, float] = {}
    if sys.platform == "linux":
        # The threading module may not be loaded, and after a fork or under gevent it is wrong about the main thread.
        others = {attributes(thread).get("_native_id"): ident for ident, thread in known_threads().items()}
        for native_id, ident in {**others, os.getpid(): main_ident}.items():
            try:
                if native_id:
                    seconds[ident] = time.clock_gettime(~native_id << 3 | 6)
            except OSError:
                continue
    return seconds


class Clocks:
    """Read before and after the short gap that leads up to a sample."""

    def __init__(self, main_ident: int) -> None:
        self._main_ident = main_ident
        self._now = self._before_gap = self._at_last_sample = _thread_cpu_seconds(self._main_ident)
        self._in_gap: dict[int, float] = {}
        self._has_any_run = False

    def open_gap(self) -> None:
        self._at_last_sample, self._before_gap = self._now, _thread_cpu_seconds(self._main_ident)

    def close_gap(self) -> None:
        self._now = _thread_cpu_seconds(self._main_ident)
        self._in_gap = {ident: now - self._before_gap.get(ident, 0) for ident, now in self._now.items()}
        self._has_any_run = any(map(self.has_run, self._in_gap))

    def has_run(self, ident: int) -> bool:
        return self._in_gap.get(ident, 0) >= RAN_SECONDS

    def is_blocked(self, ident: int) -> bool:
        """It has not stirred since the last sample, or it stands still although the interpreter is free."""
        return ident in self._now and (self._now[ident] == self._at_last_sample.get(ident) or not self._has_any_run)

    def awaits_interpreter(self, ident: int) -> bool:
        """Such a thread wakes every few milliseconds while another runs. A blocked one never does."""
        return self._has_any_run and 0 < self._in_gap.get(ident, 0) < RAN_SECONDS
