"""A service with a pool of threads, whose /orders has the fault that FAULT names."""

import asyncio
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

FAULT = os.environ.get("FAULT", "none")
ADDRESS = ("127.0.0.1", int(os.environ["PORT"]))
CATALOGUE = [{"id": number, "name": f"Item {number}"} for number in range(20)]
stock_lock = threading.Lock()
places = threading.Semaphore(2)
helpers = ThreadPoolExecutor(64)
kept = []


def sleep():
    time.sleep(0.1)  # FAULT:sleep


def wait():
    answer = helpers.submit(time.sleep, 0.1)
    return answer.result()  # FAULT:wait


def lock():
    with stock_lock:  # FAULT:lock
        time.sleep(0.03)


def loop():
    return sum(step * step % 7 for step in range(300_000))  # FAULT:loop


def brief():
    return sum(step * step % 7 for step in range(30_000))  # FAULT:brief


def memory():
    kept.append([{"id": number, "tags": [number]} for number in range(50_000)])  # FAULT:memory
    del kept[:-10]


def limit():
    with places:  # FAULT:limit
        time.sleep(0.05)


ORDERS = {fault.__name__: fault for fault in (sleep, wait, lock, loop, brief, memory, limit)}
ROUTES = {
    "health": lambda: "ok",
    "a": lambda: CATALOGUE[0],
    "b": lambda: CATALOGUE,
    "c": lambda: sorted(item["name"] for item in CATALOGUE),
    "orders": ORDERS.get(FAULT, lambda: "ok"),
}


def route_of(path):
    return path.partition("?")[0].split("/")[1]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = json.dumps(ROUTES[route_of(self.path)]()).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class PooledServer(HTTPServer):
    request_queue_size = 512
    pool = ThreadPoolExecutor(int(os.environ.get("THREADS", "64")))

    def process_request(self, request, address):
        served = self.pool.submit(self.finish_request, request, address)
        served.add_done_callback(lambda _: self.shutdown_request(request))


async def serve_connection(reader, writer):
    while line := await reader.readline():
        await reader.readuntil(b"\r\n\r\n")
        route = route_of(line.split()[1].decode())
        if route == "orders" and FAULT == "awaited":
            await asyncio.sleep(0.2)  # FAULT:awaited
        body = json.dumps(ROUTES[route]()).encode()
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
    writer.close()


async def serve_on_a_loop():
    server = await asyncio.start_server(serve_connection, *ADDRESS)
    await server.serve_forever()


def tidy_up():
    while True:
        time.sleep(0.2)
        CATALOGUE[0]["id"] += 1


if not os.environ.get("ONE_THREAD"):
    threading.Thread(target=tidy_up, daemon=True).start()
if FAULT == "awaited" or os.environ.get("SERVER") == "asyncio":
    asyncio.run(serve_on_a_loop())
else:
    PooledServer(ADDRESS, Handler).serve_forever()
