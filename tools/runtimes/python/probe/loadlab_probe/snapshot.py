"""Copies what every other thread's frames say, in one step.

A frame that the probe held while its function returned would keep the function's variables alive, and a frame that ran
on would tell where it went afterwards. So the step is a chain of built-ins, in which no other thread can run.
"""

from __future__ import annotations

import sys
from _thread import get_ident
from collections import deque
from itertools import chain, compress
from operator import attrgetter, methodcaller
from types import CodeType, FrameType
from typing import Any, Dict, Iterator, NamedTuple, Optional, Tuple

from .objects import attributes

# A frame's code, instruction, line and globals.
Place = Tuple[CodeType, int, Optional[int], Dict[str, Any]]
# By the id of the code and the instruction: what to take from the frame's variables.
Readers = Dict[Tuple[int, int], methodcaller]

_place = attrgetter("f_code", "f_lasti", "f_lineno", "f_globals")
_caller, _code, _offset, _variables = map(attrgetter, ("f_back", "f_code", "f_lasti", "f_locals"))


class Unsafe(Exception):
    """Looking at other threads could crash or change the process. The message says why."""


class Snapshot(NamedTuple):
    """Frames go by their ids."""

    leaves: dict[int, int]
    callers: dict[int, int]
    places: dict[int, Place]
    values: dict[int, object]


def take_snapshot(readers: Readers) -> Snapshot:
    # Without the GIL it can crash. With it, a frame that the probe has touched is freed only when the probe next runs.
    if "free-threading" in sys.version:
        raise Unsafe("Python is a free-threaded build")
    taken = Snapshot({}, {}, {}, {})
    leaves: dict[int, FrameType] = {}
    idents: list[int] = []
    frames: list[FrameType] = []
    wanted: list[Any] = []
    keys = zip(map(id, map(_code, frames)), map(_offset, frames))
    values = map(methodcaller.__call__, filter(None, wanted), map(_variables, compress(frames, wanted)))
    steps = chain(
        map(leaves.update, _current_frames()),
        map(leaves.pop, [get_ident()]),
        map(idents.extend, [leaves]),
        map(frames.extend, [leaves.values()]),
        # The list grows as it is read, until each thread's root is in it.
        map(frames.extend, [filter(None, map(_caller, frames))]),
        map(taken.leaves.update, [zip(idents, map(id, frames))]),
        map(taken.callers.update, [zip(map(id, frames), map(id, map(_caller, frames)))]),
        map(taken.places.update, [zip(map(id, frames), map(_place, frames))]),
        map(wanted.extend, [map(readers.get, keys)]),
        map(taken.values.update, [zip(map(id, compress(frames, wanted)), values)]),
        map(methodcaller("clear"), [frames, leaves]),
    )
    try:
        deque(steps, maxlen=0)
    except KeyError:
        # Not even the probe's own thread was listed.
        raise Unsafe("the process has subinterpreters") from None
    return taken


def _current_frames() -> Iterator[dict[int, FrameType]]:
    """Gives none beside a subinterpreter: sys._current_frames would read its threads too, without holding its GIL."""
    module = sys.modules.get("_interpreters") or sys.modules.get("_xxsubinterpreters")
    call = methodcaller("__call__")
    counts = map(len, map(call, [attributes(module).get("list_all", ["main"].copy)]))
    return map(call, filter(None, map({1: sys._current_frames}.get, counts)))
