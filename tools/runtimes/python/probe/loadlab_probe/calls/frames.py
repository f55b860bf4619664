"""The user's own frames at a call."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Any, Iterator

from ..project import Project, function_name
from ..sites import COROUTINE_FLAGS
from .hooks import BOUNDARY
from .scope import Frame, Scope

MOST_FRAMES = 6
MOST_WRAPPERS = 20

project = Project(os.environ.get("LOADLAB_PROJECT", "."))
FOLDER = os.path.dirname(__file__)


def own_frames(scope: Scope) -> tuple[Frame, ...]:
    """The deepest first: those on the stack, and then those that handed the work over."""
    found: list[Frame] = []
    in_task = None
    for frame in _callers():
        code = frame.f_code
        if code.co_name == BOUNDARY:
            in_task = None
            break
        file, is_own = project.describe(code.co_filename)
        if is_own:
            name = function_name(getattr(code, "co_qualname", code.co_name))
            found.append({"function": name, "file": file, "line": frame.f_lineno})
        if code.co_flags & COROUTINE_FLAGS:
            in_task = len(found)
    # Beyond a task's outermost coroutine lies only the line that started the event loop.
    return (*found[:in_task], *scope.frames)[:MOST_FRAMES]


def frames_to_blame(scope: Scope) -> tuple[Frame, ...]:
    """A framework may load rows as it serializes what the handler returned. Then the handler is the nearest."""
    find_handler = scope.request and scope.request.find_handler
    return own_frames(scope) or (_definition(find_handler()) if find_handler else ())


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith(FOLDER):
        frame = frame.f_back
    greenlets = sys.modules.get("greenlet")
    greenlet = greenlets.getcurrent() if greenlets and hasattr(greenlets, "getcurrent") else None
    while frame:
        yield frame
        frame = frame.f_back
        # SQLAlchemy's async API runs in a greenlet, whose stack does not reach the coroutine that awaits it.
        if frame is None and greenlet is not None and type(greenlet).__module__.startswith("sqlalchemy."):
            greenlet = greenlet.parent
            frame = greenlet.gr_frame


def _definition(handler: Any) -> tuple[Frame, ...]:
    for _ in range(MOST_WRAPPERS):
        links = (getattr(handler, name, None) for name in ("view_class", "cls", "__wrapped__", "func"))
        inner = None if isinstance(handler, type) else next((link for link in links if link is not None), None)
        if inner is None:
            break
        handler = inner
    if isinstance(handler, type):
        path, line = getattr(sys.modules.get(handler.__module__), "__file__", None), None
    elif hasattr(handler, "__code__"):
        path, line = handler.__code__.co_filename, handler.__code__.co_firstlineno
    else:
        return ()
    file, is_own = project.describe(path or "<unknown>")
    return ({"function": function_name(handler.__qualname__), "file": file, "line": line},) if is_own else ()
