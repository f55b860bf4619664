"""Each request keeps about 40 kB at each marked line. The others make garbage, or replace what they made before."""

import json
import os
from collections import deque
from http.server import BaseHTTPRequestHandler, HTTPServer

ROWS = json.dumps([{"id": number} for number in range(200)])
kept = []
latest = deque(maxlen=3)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        latest.append(bytes(400_000))
        kept.append(bytes(400_000)[:40_000])  # KEEPS
        rows = json.loads(ROWS)  # KEEPS
        kept.append(rows)
        self.send_response(200)
        self.end_headers()


def main():
    server = HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler)
    server.serve_forever()


main()
