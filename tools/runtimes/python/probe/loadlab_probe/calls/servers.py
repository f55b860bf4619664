"""Requests, as each server takes them. Under any other server, such as uWSGI, they begin at the framework."""

from __future__ import annotations

import sys
from typing import Any, Callable

from .. import uwsgi
from .heap import live_heap
from .hooks import Call, Hook, hook, wrap
from .log import log
from .rows import end_unused
from .scope import NO_SCOPE, Request, Scope, current

HEADER = "loadlab-label"
# Gives a request's label, method and path.
Reader = Callable[[Call], "tuple[str | None, str, str]"]


def _is_serving() -> bool:
    request = current.get().request
    return request is not None and request.is_open


def _begin(label: str | None, method: str, path: str) -> Request:
    live_heap.before_request()
    return Request(label, f"{method} {path.partition('?')[0]}")


def _finish(request: Request | None, failed: bool) -> None:
    if request:
        request.end(failed)
        request.is_over = True


def _serve(call: Call, request: Request) -> None:
    call.enter(Scope(request))
    call.on_end = lambda _, failed: _finish(request, failed)


def _server(read: Reader) -> Hook:
    """For a function that answers one request, from beginning to end."""
    return lambda call: _serve(call, _begin(*read(call)))


def _read_environ(environ: dict[str, str]) -> tuple[str | None, str, str]:
    path = environ.get("SCRIPT_NAME", "") + environ.get("PATH_INFO", "")
    return environ.get("HTTP_LOADLAB_LABEL"), environ["REQUEST_METHOD"], path


def _read_request(request: Any) -> tuple[str | None, str, str]:
    return request.headers.get(HEADER), request.method, request.path


def _read_gunicorn(call: Call) -> tuple[str | None, str, str]:
    request = next(argument for argument in call.args if hasattr(argument, "headers"))
    return dict(request.headers).get(HEADER.upper()), request.method, request.path


def _read_waitress(call: Call) -> tuple[str | None, str, str]:
    request = call.args[0].request
    return request.headers.get("LOADLAB_LABEL"), request.command, request.path


def _asgi(call: Call) -> None:
    scope, send = call.argument(1, "scope"), call.argument(3, "send")
    if scope["type"] != "http" or _is_serving():
        return
    label = next((value.decode("latin-1") for name, value in scope["headers"] if name == HEADER.encode()), None)
    request = _begin(label, scope["method"], scope["path"])
    _serve(call, request)

    # Background tasks run after the reply, and the client does not wait for them.
    async def send_and_watch(message: Any) -> None:
        await send(message)
        if message["type"] == "http.response.body" and not message.get("more_body"):
            request.end()

    call.replace(3, "send", send_and_watch)


async def _call_application(application: Any, scope: object, receive: object, send: object) -> Any:
    return await application(scope, receive, send)


def _uvicorn(call: Call) -> None:
    # Its task may have inherited the scope of the connection's last request.
    call.enter(NO_SCOPE)
    application = call.argument(1, "app")
    call.replace(1, "app", lambda *arguments: _serve_asgi(application, *arguments))


_serve_asgi = wrap(_call_application, _asgi, is_boundary=True)


def _wsgi(call: Call) -> None:
    """The scope stays until the thread's next request, for a body that is made as it is sent."""
    environ = call.argument(1, "environ", "env")
    if environ is None or _is_serving():
        return
    _finish(current.get().request, False)
    request = _begin(*_read_environ(environ))
    current.set(Scope(request))

    def end(_body: object, failed: bool) -> None:
        request.end(failed)
        # Without threads, an idle uWSGI keeps the interpreter to itself.
        if uwsgi.worker_threads() == 1:
            end_unused(0)
            log.flush()

    call.on_end = end


def _await_request(call: Call) -> None:
    """http.server waits for a request in the function that answers it, so the request begins once it is parsed."""
    call.enter(NO_SCOPE)
    call.on_end = lambda _, failed: _finish(current.get().request, failed)


def _parse_request(call: Call) -> None:
    handler = call.args[0]

    def end(is_valid: object, _failed: bool) -> None:
        if is_valid:
            _finish(current.get().request, False)
            current.set(Scope(_begin(handler.headers.get(HEADER), handler.command, handler.path)))

    call.on_end = end


def _dispatch(find_handler: Callable[[Call], Callable[[], object]]) -> Hook:
    """From here on the user's middleware is not the caller of anything."""

    def begin(call: Call) -> None:
        scope = current.get()
        if scope.request and scope.request.is_open:
            scope.request.find_handler = find_handler(call)
            call.enter(scope._replace(frames=()))

    return begin


def _starlette_handler(call: Call) -> Callable[[], object]:
    route = call.args[0]
    return lambda: route.endpoint


def _django_handler(call: Call) -> Callable[[], object]:
    request = call.argument(1, "request")
    return lambda: request.resolver_match and request.resolver_match.func


def _flask_handler(call: Call) -> Callable[[], object]:
    view = call.args[0].view_functions.get(sys.modules["flask"].request.endpoint)
    return lambda: view


GUNICORN = _server(_read_gunicorn)
ENTRIES: list[tuple[str, str, Hook]] = [
    *(
        (f"uvicorn.protocols.http.{parser}_impl", "RequestResponseCycle.run_asgi", _uvicorn)
        for parser in ("h11", "httptools", "zttp")
    ),
    ("hypercorn.app_wrappers", "ASGIWrapper.__call__ WSGIWrapper.__call__", _asgi),
    ("gunicorn.workers.sync", "SyncWorker.handle_request", GUNICORN),
    ("gunicorn.workers.gthread", "ThreadWorker.handle_request", GUNICORN),
    ("gunicorn.workers.base_async", "AsyncWorker.handle_request", GUNICORN),
    ("waitress.task", "WSGITask.execute", _server(_read_waitress)),
    ("gevent.pywsgi", "WSGIHandler.handle_one_response", _server(lambda call: _read_environ(call.args[0].environ))),
    ("aiohttp.web_protocol", "RequestHandler._handle_request", _server(lambda call: _read_request(call.args[1]))),
    ("tornado.web", "RequestHandler._execute", _server(lambda call: _read_request(call.args[0].request))),
    ("http.server", "BaseHTTPRequestHandler.parse_request", _parse_request),
    ("http.server", "BaseHTTPRequestHandler.handle_one_request", _await_request),
    ("wsgiref.simple_server", "WSGIRequestHandler.handle", _await_request),
    ("django.core.servers.basehttp", "WSGIRequestHandler.handle_one_request", _await_request),
    # Frameworks.
    ("starlette.applications", "Starlette.__call__", _asgi),
    ("django.core.handlers.asgi", "ASGIHandler.__call__", _asgi),
    ("quart.app", "Quart.__call__", _asgi),
    ("litestar.app", "Litestar.__call__", _asgi),
    ("django.core.handlers.wsgi", "WSGIHandler.__call__", _wsgi),
    ("flask.app", "Flask.__call__", _wsgi),
    ("bottle", "Bottle.__call__", _wsgi),
    ("falcon.app", "App.__call__", _wsgi),
    ("pyramid.router", "Router.__call__", _wsgi),
    # Where they pass a request to its handler.
    ("starlette.routing", "Route.handle", _dispatch(_starlette_handler)),
    ("fastapi.routing", "APIRoute.handle", _dispatch(_starlette_handler)),
    (
        "django.core.handlers.base",
        "BaseHandler._get_response BaseHandler._get_response_async",
        _dispatch(_django_handler),
    ),
    ("flask.app", "Flask.dispatch_request", _dispatch(_flask_handler)),
]


def install() -> None:
    for module, paths, begin in ENTRIES:
        hook(module, paths, begin, is_boundary=True)
