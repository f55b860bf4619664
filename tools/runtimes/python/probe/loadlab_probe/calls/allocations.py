"""Which of the user's lines allocated what is still alive."""

from __future__ import annotations

import _tracemalloc
import re
import sys
from functools import lru_cache
from types import FrameType
from typing import Sequence

from .frames import FOLDER, project

# Each one makes every allocation dearer.
TRACED_FRAMES = 12
DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")

_launching: set[tuple[str, int]] = set()


def note_launching_lines() -> None:
    """Before a request, the user's only lines on the stack are those that started the server."""
    frame: FrameType | None = sys._getframe()
    while frame:
        _launching.add((frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back


def count_kept() -> list[dict[str, object]]:
    """Just after a full collection. The first call starts the tracing."""
    if not _tracemalloc.is_tracing():
        _tracemalloc.start(TRACED_FRAMES)
    by_stack: dict[Sequence[tuple[str, int]], int] = {}
    for trace in _tracemalloc._get_traces():
        by_stack[trace[2]] = by_stack.get(trace[2], 0) + trace[1]
    by_line: dict[tuple[str, int], int] = {}
    for stack, size in by_stack.items():
        own = next((line for line in stack if project.describe(line[0])[1]), None)
        if own and own not in _launching and not stack[0][0].startswith(FOLDER):
            by_line[own] = by_line.get(own, 0) + size
    return [
        {"function": function, "file": project.describe(path)[0], "line": line, "bytes": size}
        for (path, line), size in by_line.items()
        if (function := _name_function(path, line))
    ]


@lru_cache(maxsize=None)
def _name_function(path: str, line: int) -> str | None:
    """By the indentation, as a trace has no names. A module's own lines run for no request."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            above = file.readlines()[:line]
    except OSError:
        return None
    names: list[str] = []
    indent = sys.maxsize
    for text in reversed(above):
        code = text.lstrip()
        if code and code[0] not in "#)" and len(text) - len(code) < indent:
            indent = len(text) - len(code)
            if definition := DEFINITION.match(text):
                names.insert(0, definition[1])
    return ".".join(names) or None
