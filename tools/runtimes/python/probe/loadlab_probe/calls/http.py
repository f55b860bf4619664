"""Outgoing requests. urllib, and whatever else is built on http.client, is recorded there."""

from __future__ import annotations

import re
from typing import Any, Callable

from .hooks import Call, Hook, hook
from .scope import Span
from .spans import begin_span, is_hidden, run_inside

URL = re.compile(r"(\w+://)(?:[^/?#]*@)?([^?#]*)")
DEFAULT_PORTS = {"http": 80, "https": 443}
# Where an http.client connection keeps the request that it has begun.
PENDING = "_loadlab_pending"


def _begin(method: object, url: object) -> Span | None:
    parts = URL.match(str(url))
    if is_hidden("http") or not parts:
        return None
    return begin_span("http", method=str(method).upper(), url=parts[1] + parts[2])


def _outgoing(read: Callable[[Call], tuple[object, object]]) -> Hook:
    def begin(call: Call) -> None:
        span = _begin(*read(call))
        if span:
            run_inside(call, span)

    return begin


def _absolute(scheme: str, host: str, port: int | None, target: str) -> str:
    """A request to a proxy has the whole address as its target."""
    if URL.match(target):
        return target
    host = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return f"{scheme}://{host}{'' if port in (None, DEFAULT_PORTS.get(scheme)) else f':{port}'}{target or '/'}"


def _read_request(call: Call) -> tuple[object, object]:
    request = call.argument(1, "request")
    return request.method, request.url


def _read_urllib3(call: Call) -> tuple[object, object]:
    pool = call.args[0]
    return call.argument(1, "method"), _absolute(pool.scheme, pool.host, pool.port, call.argument(2, "url"))


def _read_aiohttp(call: Call) -> tuple[object, object]:
    session, url = call.args[0], call.argument(2, "str_or_url")
    return call.argument(1, "method"), url if URL.match(str(url)) else session._build_url(url)


def _end_pending(connection: Any, failed: bool) -> None:
    span = vars(connection).pop(PENDING, None)
    if span:
        span.end(failed)


def _end_if_failed(call: Call) -> None:
    connection = call.args[0]
    call.on_end = lambda _, failed: _end_pending(connection, True) if failed else None


def _put_request(call: Call) -> None:
    if is_hidden("http"):
        return
    connection = call.args[0]
    scheme = "https" if connection.default_port == DEFAULT_PORTS["https"] else "http"
    host, port = connection._tunnel_host or connection.host, connection._tunnel_port or connection.port
    _end_pending(connection, True)
    vars(connection)[PENDING] = _begin(
        call.argument(1, "method"), _absolute(scheme, host, port, call.argument(2, "url"))
    )
    _end_if_failed(call)


def _get_response(call: Call) -> None:
    span = vars(call.args[0]).pop(PENDING, None)
    if span:
        run_inside(call, span)


def install() -> None:
    hook("requests.sessions", "Session.send", _outgoing(_read_request), is_needed=True)
    for module in ("httpx", "httpx2"):
        hook(module, "Client.send AsyncClient.send", _outgoing(_read_request), is_needed=True)
    hook("urllib3.connectionpool", "HTTPConnectionPool.urlopen", _outgoing(_read_urllib3), is_needed=True)
    hook("aiohttp.client", "ClientSession._request", _outgoing(_read_aiohttp), is_needed=True)

    hook("http.client", "HTTPConnection.putrequest", _put_request)
    hook("http.client", "HTTPConnection.endheaders", _end_if_failed)
    hook("http.client", "HTTPConnection.getresponse", _get_response)
    hook("http.client", "HTTPConnection.close", lambda call: _end_pending(call.args[0], True))
