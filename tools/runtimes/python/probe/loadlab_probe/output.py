"""The probe's files."""

from __future__ import annotations

import json
from os import O_APPEND, O_CREAT, O_WRONLY, close, getpid, write
from os import open as open_file
from time import time

from .borrowed import blocking


def append_bytes(path: str, lines: bytes) -> int:
    """In one write, as all processes of the service share the file. Gives the bytes written."""
    try:
        file = blocking(open_file, path, O_WRONLY | O_APPEND | O_CREAT, 0o666)
        try:
            return blocking(write, file, lines)
        finally:
            blocking(close, file)
    except OSError:
        # A full disk or a missing folder must not fail the service, and there is nowhere left to say so.
        return 0


def append(path: str, record: dict[str, object]) -> int:
    line = json.dumps({**record, "pid": getpid(), "runtime": "python"}, separators=(",", ":")) + "\n"
    return append_bytes(path, line.encode())


def append_reading(path: str, figures: dict[str, object]) -> None:
    append(path, {"probe": 1, "timeMs": round(time() * 1000), **figures})


def report_problem(path: str, what: str) -> None:
    append_reading(path, {"problem": "The Python probe " + what})
