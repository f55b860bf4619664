"""Writes a query, an outgoing call or a wait for a pool once, however many hooked layers it passes."""

from __future__ import annotations

from .frames import frames_to_blame
from .hooks import Call
from .log import log
from .scope import Span, current

# Inside which other spans each kind is only a lower layer, or not the service's own doing.
HIDDEN_INSIDE = {
    "query": ("query", "pool", "housekeeping", "finalizer"),
    "pool": ("query", "pool"),
    "http": ("http",),
}


def is_hidden(kind: str) -> bool:
    return current.get().is_inside(*HIDDEN_INSIDE[kind])


def begin_span(kind: str, **fields: object) -> Span:
    scope = current.get()
    request = scope.live_request()
    return Span(kind, log.begin(kind, request=request and request.id, **fields, frames=frames_to_blame(scope)))


def run_inside(call: Call, span: Span) -> None:
    """The span ends with the call."""
    call.on_end = lambda _, failed: span.end(failed)
    call.enter(current.get()._replace(inside=span))


def housekeeping(call: Call) -> None:
    """What a driver or a pool sends by itself, as to set a connection up, ping it or reset it."""
    # A pool's own thread may have begun inside another span, which can end first.
    outer = current.get().inside
    run_inside(call, Span(outer.kind if outer and is_hidden("query") else "housekeeping"))
