"""Which request a thread serves, from a WSGI environ, an ASGI scope, a request or a handler on its stack."""

from __future__ import annotations

import re
from typing import Any

from .objects import attributes

MOST_ROUTES = 200
ID_SEGMENT = re.compile(r"(?i)(?<=/)(\d+|(?=[^/]*\d)([\da-f-]{8,}|[\w-]{20,}))(?=/|$)")


def is_handler(function: str, arguments: tuple[str, ...]) -> bool:
    """Whether its signature alone shows that a function serves a request."""
    return "start_response" in arguments or (function.startswith("do_") and function[3:].isupper())


def request_argument(function: str, arguments: tuple[str, ...]) -> str | None:
    """The argument that may hold a request."""
    if "start_response" in arguments[1:]:
        return arguments[arguments.index("start_response") - 1]
    names = ("self",) if is_handler(function, arguments) else ("environ", "scope", "request")
    return next((name for name in names if name in arguments), None)


def request_in(value: Any) -> str | None:
    """As in "GET /orders/17"."""
    fields = value if type(value) is dict else attributes(value)
    # Starlette's request has a scope, aiohttp's a message, and Django's and http.server's plain attributes.
    if type(fields.get("scope")) is dict:
        fields = fields["scope"]
    elif type(fields.get("_message")).__name__ == "RawRequestMessage":
        fields = {"method": fields["_message"].method, "path": fields["_message"].path}
    for method, path in (("REQUEST_METHOD", "PATH_INFO"), ("method", "path"), ("command", "path")):
        if type(fields.get(method)) is str and type(fields.get(path)) is str:
            return f"{fields[method]} {fields[path]}"
    return None


class Routes:
    def __init__(self) -> None:
        self._known: set[str] = set()

    def fold(self, request: str) -> str | None:
        route = ID_SEGMENT.sub(":id", request.partition("?")[0])
        if len(self._known) < MOST_ROUTES:
            self._known.add(route)
        return route if route in self._known else None
