"""Applications with no framework."""

import os
import sys

from work import select_seven


def wsgi(environ, start_response):
    start_response("200 OK", [("Content-Length", "1")])
    yield select_seven().encode()


async def asgi(scope, receive, send):
    if scope["type"] == "http":
        body = select_seven().encode()
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": body})


def serve(server, port):
    if server == "wsgiref":
        from wsgiref.simple_server import make_server

        make_server("127.0.0.1", port, wsgi).serve_forever()
    if server == "gevent":
        import gevent.pywsgi

        def spawning(environ, start_response):
            return gevent.spawn(list, wsgi(environ, start_response)).get()

        gevent.pywsgi.WSGIServer(("127.0.0.1", port), spawning).serve_forever()
    if server == "aiohttp":
        from aiohttp import web

        async def answer(request):
            return web.Response(text=select_seven())

        app = web.Application()
        app.router.add_get("/{path:.*}", answer)
        web.run_app(app, host="127.0.0.1", port=port)


if __name__ == "__main__":
    serve(sys.argv[1], int(os.environ["PORT"]))
