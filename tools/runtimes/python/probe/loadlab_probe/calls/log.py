"""The file of events. The service's threads only queue them, and the probe's thread writes."""

from __future__ import annotations

import json
import os
from _thread import allocate_lock
from collections import deque
from itertools import count
from os import O_APPEND, O_CREAT, O_WRONLY, close, getpid, write
from os import open as open_file
from time import perf_counter, time

MOST_BYTES = 64 * 2**20
# Only a process in which the probe's thread does not run gets this far behind.
MOST_QUEUED = 10_000

_EPOCH_SECONDS = time() - perf_counter()
_encode = json.JSONEncoder(separators=(",", ":"), default=str).encode


def now_ms() -> float:
    return round((_EPOCH_SECONDS + perf_counter()) * 1000, 3)


class Log:
    def __init__(self, path: str) -> None:
        self._path = path
        self._ids = count(1)
        self._said: set[str] = set()
        self.reset()

    def reset(self) -> None:
        self._queue: deque[dict[str, object]] = deque()
        self._flushing = allocate_lock()
        self._unwritten = b""
        self._bytes = 0

    def write(self, kind: str, **fields: object) -> None:
        """Takes no lock: a finalizer may call it in the middle of another call."""
        if self._bytes < MOST_BYTES:
            self._queue.append({"type": kind, "pid": getpid(), "timeMs": now_ms(), **fields})
            if len(self._queue) > MOST_QUEUED:
                self.flush()

    def begin(self, kind: str, **fields: object) -> int:
        event_id = next(self._ids)
        self.write(kind, id=event_id, **fields)
        return event_id

    def write_once(self, kind: str, **fields: str) -> None:
        key = kind if kind == "problem" else repr(fields)
        if key not in self._said:
            self._said.add(key)
            self.write(kind, **fields)
            self.flush()

    def flush(self) -> None:
        if not self._flushing.acquire(False):
            return
        try:
            if self._bytes < MOST_BYTES:
                self._unwritten += self._take_lines()
            if self._unwritten:
                file = open_file(self._path, O_WRONLY | O_APPEND | O_CREAT, 0o600)
                try:
                    self._unwritten = self._unwritten[write(file, self._unwritten) :]
                finally:
                    close(file)
        except OSError:
            pass  # As when the service has run out of descriptors. The lines are tried again.
        finally:
            self._flushing.release()

    def _take_lines(self) -> bytes:
        lines = "".join([_encode(self._queue.popleft()) + "\n" for _ in range(len(self._queue))])
        self._bytes += len(lines)
        if self._bytes >= MOST_BYTES:
            lines += _encode({"type": "cut", "pid": getpid(), "timeMs": now_ms()}) + "\n"
        return lines.encode()


log = Log(os.path.abspath(os.environ["LOADLAB_CALLS_FILE"]))


def report_failure(error: Exception) -> None:
    """The error's message is left out, as it may quote a parameter."""
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = f" in {place.tb_frame.f_code.co_name}" if place else ""
    log.write_once("problem", problem=f"The Python probe missed some calls: {type(error).__name__}{where}.")
