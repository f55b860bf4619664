import json
import os
import time


def append(path: str, record: "dict[str, object]") -> int:
    line = json.dumps({**record, "pid": os.getpid(), "runtime": "python"}, separators=(",", ":")) + "\n"
    return append_bytes(path, line.encode())


def append_bytes(path: str, lines: bytes) -> int:
    """In one write, as all processes of the service share the file. Gives the bytes written."""
    try:
        with open(path, "ab", buffering=0) as file:
            return file.write(lines)
    except OSError:
        # A full disk or a missing folder must not fail the service, and there is nowhere left to say so.
        return 0


def append_reading(path: str, figures: "dict[str, object]") -> None:
    append(path, {"probe": 1, "timeMs": round(time.time() * 1000), **figures})


def report_problem(path: str, what: str, why: Exception) -> None:
    append_reading(path, {"problem": "The Python probe " + what + ": " + repr(why)})
