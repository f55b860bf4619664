"""What is still alive after a full collection."""

from __future__ import annotations

import _tracemalloc
import gc
import os
import re
from time import perf_counter
from typing import Any, Callable

from .allocations import count_kept, note_launching_lines
from .log import log, report_failure

# loadlab makes this file once it has found a leak.
SIGN = os.path.abspath(os.environ["LOADLAB_CALLS_FILE"]) + ".trace"
INTERVAL_SECONDS = 1.3
GRACE_SECONDS = 0.1
TRIAL_BYTES = 100_000
STATISTICS_BYTES = 16_384
MALLINFO_FIELDS = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
SMALL_OBJECTS = re.compile(rb"# bytes in allocated blocks *= *([\d,]+)")


def _ask_allocators() -> Callable[[], int] | None:
    """Python's allocator has the objects of up to 512 bytes, and glibc's the larger ones and native buffers."""
    try:
        import ctypes

        process: Any = ctypes.PyDLL(None)
        is_wide = hasattr(process, "mallinfo2")
        mallinfo = process.mallinfo2 if is_wide else process.mallinfo
        print_statistics, open_text, close_text = process._PyObject_DebugMallocStats, process.fmemopen, process.fclose
    except (AttributeError, ImportError, OSError, TypeError):
        return None

    class Mallinfo(ctypes.Structure):
        _fields_ = [(name, ctypes.c_size_t if is_wide else ctypes.c_uint) for name in MALLINFO_FIELDS.split()]

    mallinfo.restype, open_text.restype = Mallinfo, ctypes.c_void_p
    open_text.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p]
    print_statistics.argtypes = close_text.argtypes = [ctypes.c_void_p]
    text = ctypes.create_string_buffer(STATISTICS_BYTES)

    def count() -> int:
        file = open_text(text, STATISTICS_BYTES, b"w")
        if not file:
            raise MemoryError
        print_statistics(file)
        close_text(file)
        small, large = SMALL_OBJECTS.search(text.value), mallinfo()
        return int(large.uordblks + large.hblkhd) + (int(small[1].replace(b",", b"")) if small else 0)

    # Another allocator, such as jemalloc, may have taken glibc's place.
    before = count()
    trial = bytes(TRIAL_BYTES)
    return count if count() - before > len(trial) / 2 else None


def _count_traced() -> int:
    """Works everywhere, but slows the service, and knows only what came after its first use."""
    if not _tracemalloc.is_tracing():
        _tracemalloc.start()
    return _tracemalloc.get_traced_memory()[0]


class LiveHeap:
    """A request that begins when a collection is due makes it, so that finalizers run on the service's own threads."""

    def __init__(self) -> None:
        self._count = _ask_allocators() or _count_traced
        self._due: float | None = None

    def before_request(self) -> None:
        if self._due is None or perf_counter() >= self._due:
            note_launching_lines()
            self._measure()

    def measure_if_no_request_came(self) -> None:
        if self._due is not None and perf_counter() >= self._due + GRACE_SECONDS:
            self._measure()

    def forget(self) -> None:
        self._due = None

    def _measure(self) -> None:
        began, self._due = perf_counter(), float("inf")
        try:
            log.flush()
            gc.collect()
            log.write("heap", bytes=self._count(), ms=round((perf_counter() - began) * 1000, 3))
            if os.path.exists(SIGN):
                log.write("kept", sites=count_kept())
        except Exception as error:
            report_failure(error)
        finally:
            # A service with a very large heap still gets half of the time.
            self._due = max(began + INTERVAL_SECONDS, 2 * perf_counter() - began)


live_heap = LiveHeap()
