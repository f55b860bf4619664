"""SQLite stops at a query's first row, and searches for the others as they are fetched. That time is the query's."""

from __future__ import annotations

from typing import NamedTuple

from .hooks import Call
from .log import log, now_ms
from .scope import Span

LONGEST_PAUSE_MS = 150


class Unread(NamedTuple):
    id: int | None
    end_ms: float
    used_ms: float


# The queries whose end is not written yet, by their cursor's id.
unread: dict[int, Unread] = {}


def _write_end(cursor_id: int) -> None:
    query = unread.pop(cursor_id, None)
    if query:
        log.write("end", id=query.id, timeMs=query.end_ms)


def end_after_fetching(call: Call, span: Span) -> None:
    def end(cursor: object, failed: bool) -> None:
        if failed:
            span.end(failed)
        else:
            span.is_open = False
            _write_end(id(cursor))
            unread[id(cursor)] = Unread(span.id, now_ms(), now_ms())

    call.on_end = end


def add_fetch(call: Call) -> None:
    cursor_id, began_ms = id(call.args[0]), now_ms()
    query = unread.pop(cursor_id, None)

    def end(_rows: object, _failed: bool) -> None:
        if query:
            unread[cursor_id] = Unread(query.id, round(query.end_ms + now_ms() - began_ms, 3), now_ms())

    call.on_end = end


def end_unused(pause_ms: float = LONGEST_PAUSE_MS) -> None:
    for cursor_id, query in unread.copy().items():
        if now_ms() - query.used_ms >= pause_ms:
            _write_end(cursor_id)
