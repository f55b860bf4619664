"""Figures of the whole process."""

from __future__ import annotations

import gc
import os
import sys
from collections import deque
from functools import partial
from itertools import accumulate, repeat
from operator import getitem, sub
from os import close, read
from time import process_time, thread_time

from .borrowed import blocking


class Collector:
    """Times the collector by the CPU clock, as its thread may have to wait for the interpreter's lock in a finalizer.

    The callback is made of built-ins alone. In Python code, a signal that came during the collection would have its
    handler run there, and Python would discard the SystemExit or KeyboardInterrupt that it raises.
    """

    def __init__(self) -> None:
        started = deque([0.0], maxlen=1)
        self._total = deque([0.0], maxlen=1)
        clock = iter(thread_time, None)
        pauses = map(sub, clock, map(getitem, repeat(started), repeat(0)))
        total = self._total

        class Phases:
            start = property(partial(next, map(started.append, clock)))
            stop = property(partial(next, map(total.append, accumulate(pauses))))

        # Python calls it with the name of the phase, and details that serve as getattr's default.
        gc.callbacks.append(partial(getattr, Phases()))

    def pause_seconds(self) -> float:
        return self._total[0]


def _has_gil() -> bool:
    return getattr(sys, "_is_gil_enabled", lambda: True)()


def _memory_bytes() -> int | None:
    try:
        file = blocking(os.open, "/proc/self/statm", os.O_RDONLY)
    except OSError:
        return None
    try:
        return int(blocking(read, file, 256).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    finally:
        blocking(close, file)


def process_figures() -> dict[str, object]:
    processors = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    figures: dict[str, object] = {"cpuSeconds": round(process_time(), 4), "processors": processors}
    optional = {"parallelism": 1 if _has_gil() else None, "memoryBytes": _memory_bytes()}
    return {**figures, **{key: value for key, value in optional.items() if value}}
