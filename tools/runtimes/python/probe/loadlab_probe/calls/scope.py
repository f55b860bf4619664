"""On whose behalf the running code works. A context variable follows it through threads, tasks and greenlets."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Callable, Dict, NamedTuple

from .log import log

Frame = Dict[str, object]


class Span:
    """Something that has begun. One without an id is not in the file."""

    def __init__(self, kind: str, event_id: int | None = None) -> None:
        self.kind = kind
        self.id = event_id
        self.is_open = True

    def end(self, failed: bool = False) -> None:
        if self.is_open:
            self.is_open = False
            if self.id is not None:
                log.write("end", id=self.id, **({"failed": True} if failed else {}))


class Request(Span):
    """Ends when it is answered, and is over when the application has nothing left to do for it."""

    def __init__(self, label: str | None, route: str) -> None:
        super().__init__("request", log.begin("request", label=label, route=route))
        self.is_over = False
        self.find_handler: Callable[[], object] | None = None

    def end(self, failed: bool = False) -> None:
        self.find_handler = None
        super().end(failed)


class Scope(NamedTuple):
    request: Request | None = None
    # The user's frames that handed this work over, and so are not on its stack.
    frames: tuple[Frame, ...] = ()
    # The recorded call or the housekeeping that this code is part of.
    inside: Span | None = None

    def live_request(self) -> Request | None:
        """A task or a thread may outlive the request that started it."""
        return None if self.request is None or self.request.is_over else self.request

    def is_inside(self, *kinds: str) -> bool:
        return self.inside is not None and self.inside.is_open and self.inside.kind in kinds


NO_SCOPE = Scope()
current: ContextVar[Scope] = ContextVar("loadlab", default=NO_SCOPE)
