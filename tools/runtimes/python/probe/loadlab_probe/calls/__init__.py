"""Records each request, query, outgoing call and use of a pool. Imported only where LOADLAB_CALLS_FILE is set."""

from __future__ import annotations

from functools import partial

from ..clients import UNHOOKED
from . import databases, handovers, http, imports, pools, rows, servers
from .heap import live_heap
from .log import log


def install() -> None:
    for part in (servers, handovers, databases, pools, http):
        part.install()
    for name in UNHOOKED:
        imports.when_imported(name, partial(_report_unhooked, name))
    imports.watch()


def _report_unhooked(name: str, _module: object) -> None:
    log.write_once("unhooked", driver=name)


def flush() -> None:
    rows.end_unused(0)
    log.flush()


def tick() -> None:
    """For the probe's thread."""
    live_heap.measure_if_no_request_came()
    rows.end_unused()
    log.flush()


def forget_parent() -> None:
    """After a fork. The parent writes its own events."""
    log.reset()
    live_heap.forget()
    pools.held.clear()
    rows.unread.clear()
