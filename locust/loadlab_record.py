"""Writes a line for each request, for "loadlab report": Locust's own CSV files hold only summaries.

Load it beside any locustfile, on the master and on each worker:

    locust -f locustfile.py,loadlab_record.py --headless --users 20 --run-time 1m --stop-timeout 60

Workers hand their lines to the master, which writes the one file. This imports nothing of loadlab's,
so that a master can send it to the workers that were started with "-f -".
"""

from __future__ import annotations

import base64
import json
import logging
import os
import re
import select
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import gevent
from gevent.local import local
from geventhttpclient._parser import HTTPParseError
from geventhttpclient.client import HTTPClient
from geventhttpclient.connectionpool import ConnectionPool
from locust import __version__, events
from locust.env import Environment
from locust.exception import CatchResponseError
from locust.rpc import Message
from locust.runners import STATE_MISSING, MasterRunner, WorkerRunner

BATCH_SECONDS = 0.25
KEPT_BYTES = 8000
GRACE_SECONDS = 10
ORIGIN = re.compile(r"([a-z][a-z\d+.-]*://)(?:[^/?#]*@)?([^/?#]+)", re.IGNORECASE)

to_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def cause_of(error: object, status: object) -> str:
    """Never with the URL, which may hold a token."""
    if isinstance(error, CatchResponseError) or not isinstance(error, BaseException):
        return str(error)
    if type(error).__name__ in ("HTTPError", "LocustBadStatusCode") and status:
        return f"HTTP {status}"
    root: BaseException = getattr(error, "original", None) or error
    while root.__context__ and type(root).__module__.startswith(("requests.", "urllib3.")):
        root = root.__context__
    return f"{type(root).__name__}: {root}".rstrip(": ")


def was_answered(response: Any, error: object) -> bool:
    """FastHttpUser keeps the status of a reply whose body was cut off."""
    return bool(response.status_code) and not isinstance(error, HTTPParseError)


def count_users(environment: Environment) -> int:
    """The bundled files count their own, since one of Locust's users makes all of an arrival rate."""
    assert environment.runner
    return int(getattr(environment, "loadlab_active_users", environment.runner.user_count))


class Recorder:
    """Listens in a process that makes load."""

    def __init__(self, environment: Environment) -> None:
        assert environment.runner
        self.environment, self.runner = environment, environment.runner
        self.requests = 0
        self.lines: list[str] = []
        self.notes: list[tuple[str, object]] = []
        self.noted_causes: set[str] = set()
        self.timers: list[gevent.Greenlet[[], None]] = []
        environment.events.request.add_listener(self.on_request)
        environment.events.test_start.add_listener(self.on_start)
        environment.events.test_stop.add_listener(self.on_stop)
        environment.events.quit.add_listener(lambda **_: self.hand_over())
        self.runner.register_message("loadlab_hello", lambda **_: self.runner.send_message("loadlab_listening"))
        self.runner.register_message("loadlab_stop", lambda *_, **__: self.runner.stop(), concurrent=True)

    def on_request(
        self,
        request_type: str,
        name: str,
        response_time: float | None,
        response_length: int | None = 0,
        exception: object = None,
        **more: Any,
    ) -> None:
        latest_start = time.time() - (response_time or 0) / 1000
        # A file that fires its own events may give no start, or one by another clock.
        start = more.get("start_time") or latest_start
        start = start if -1 < latest_start - start < 3600 else latest_start
        # The bundled files say more of a request than Locust knows.
        known = (more.get("context") or {}).get("loadlab")
        named = name if str(name).startswith(f"{request_type} ") else f"{request_type or ''} {name}".strip()
        line = {
            "startMs": round(start * 1000, 3),
            "latencyMs": response_time and round(float(response_time), 3),
            "label": named if known is None else name,
            "bytes": int(response_length or 0),
        }
        if known is None and (origin := ORIGIN.match(str(more.get("url")))):
            line["origin"] = "".join(origin.groups()).lower()
        if exception:
            response = more.get("response")
            line["failure"] = cause = cause_of(exception, getattr(response, "status_code", None))
            if hasattr(response, "status_code"):
                line["answered"] = was_answered(response, exception)
            if known is None:
                self.note_reply(named, cause, response)
        if known is not None:
            self.notes += known["notes"]
            if known["setup"]:
                line["setup"] = True
            if known["repeat"]:
                line["repeat"] = True
        self.requests += 1
        self.lines.append(to_json(line))
        # loadlab must know a secret before the server's log shows it.
        if self.notes:
            self.hand_over()

    def note_reply(self, label: str, cause: str, response: Any) -> None:
        status = getattr(response, "status_code", None)
        if not status or cause in self.noted_causes or len(self.noted_causes) >= 50:
            return
        self.noted_causes.add(cause)
        # Only what has been read: to read a stream here would take it from the user.
        read = getattr(response, "_content", None)
        body = read if isinstance(read, bytes) else getattr(response, "_cached_content", b"")
        reply = {"status": status, "body": bytes(body or b"")[:KEPT_BYTES].decode(errors="replace")}
        self.notes.append(("failure", {"label": label, "cause": cause, "reply": reply}))

    def on_start(self, **_: object) -> None:
        self.timers = [gevent.spawn(self.keep_handing_over), gevent.spawn(self.keep_counting)]

    def keep_handing_over(self) -> None:
        while True:
            gevent.sleep(BATCH_SECONDS)
            self.hand_over()

    def keep_counting(self) -> None:
        gevent.sleep(0.1)
        while True:
            worker = getattr(self.runner, "worker_index", 0)
            users = count_users(self.environment)
            self.lines.append(to_json({"timeMs": round(time.time() * 1000), "users": users, "worker": worker}))
            gevent.sleep(1)

    def on_stop(self, **_: object) -> None:
        gevent.killall(self.timers, block=False)
        # The last batch says that this process is done, with whatever loadlab_account.py has counted.
        self.hand_over({"requests": self.requests, **getattr(self.environment, "loadlab_account", {})})

    def hand_over(self, account: dict[str, Any] | None = None) -> None:
        if self.lines or account:
            # Half a surrogate pair cannot be sent or written.
            text = "".join(f"{line}\n" for line in self.lines).encode(errors="replace")
            batch = {"text": text, "notes": json.dumps(self.notes), "account": account}
            self.lines, self.notes = [], []
            self.runner.send_message("loadlab_batch", batch)


def count_dropped_requests() -> None:
    """FastHttpUser would send a request again that the server dropped, and report only the last try. Now it fails."""
    send, get_socket, state = HTTPClient.request, ConnectionPool.get_socket, local()

    def send_once(*arguments: Any, **options: Any) -> Any:
        state.was_sent = False
        return send(*arguments, **options)

    def get_first_socket(pool: Any) -> Any:
        if getattr(state, "was_sent", False):
            raise ConnectionResetError("The server closed the connection without a reply")
        state.was_sent = True
        while True:
            may_be_stale = not hasattr(pool, "_is_socket_alive") and not pool._socket_queue.empty()
            socket = get_socket(pool)
            # A connection that the server closed while it was idle is no failure. Newer clients see to that.
            if not (may_be_stale and select.select([socket], [], [], 0)[0]):
                return socket
            pool.release_socket(socket)

    setattr(HTTPClient, "request", send_once)  # noqa: B010
    setattr(ConnectionPool, "get_socket", get_first_socket)  # noqa: B010


class Writer:
    """Lives in the master, or in the only process."""

    def __init__(self, environment: Environment) -> None:
        assert environment.runner and environment.parsed_options
        self.environment, self.runner, self.options = environment, environment.runner, environment.parsed_options
        self.results = open(self.options.loadlab_results or os.devnull, "wb", buffering=0)  # noqa: SIM115
        self.results.write(f"{to_json({'locust': __version__})}\n".encode())
        self.workers: set[str] = set()
        self.accounts: dict[str, object] = {}
        self.listening: set[str] = set()
        self.runner.register_message("loadlab_listening", lambda msg, **_: self.listening.add(msg.node_id))
        self.runner.register_message("loadlab_batch", self.on_batch)
        environment.events.test_start.add_listener(self.on_start)
        environment.events.test_stopping.add_listener(self.on_stopping)
        environment.events.quit.add_listener(self.on_quit)

    def connected(self) -> set[str]:
        if not isinstance(self.runner, MasterRunner):
            return set()
        return {worker.id for worker in self.runner.clients.all if worker.state != STATE_MISSING}

    def on_start(self, **_: object) -> None:
        self.workers, self.accounts = self.connected(), {}
        # A worker reports as ready before it has set up its listeners.
        deadline = time.monotonic() + GRACE_SECONDS
        while (silent := self.workers - self.listening) and time.monotonic() < deadline:
            for worker in silent:
                self.runner.send_message("loadlab_hello", client_id=worker)
            gevent.sleep(0.05)

    def on_batch(self, msg: Message, **_: object) -> None:
        self.results.write(msg.data["text"])
        self.workers.add(msg.node_id)
        if msg.data["account"]:
            self.accounts[msg.node_id] = msg.data["account"]
        if self.options.loadlab_notes:
            with open(self.options.loadlab_notes, "a", encoding="ascii") as notes:
                for kind, content in json.loads(msg.data["notes"]):
                    notes.write(f"loadlab-{kind}:{base64.b64encode(json.dumps(content).encode()).decode()}\n")

    def on_stopping(self, **_: object) -> None:
        """A master that quits gives its workers half a second, which would lose the slowest requests."""
        for worker in self.connected() - self.accounts.keys():
            self.runner.send_message("loadlab_stop", client_id=worker)
        deadline = time.monotonic() + (self.environment.stop_timeout or 0) + GRACE_SECONDS
        while (self.workers & self.connected()) - self.accounts.keys() and time.monotonic() < deadline:
            gevent.sleep(0.05)

    def on_quit(self, **_: object) -> None:
        lost_workers = len(self.workers - self.accounts.keys())
        if lost_workers:
            logging.error(
                "The requests of %d of the workers are missing from the results, in part or whole.", lost_workers
            )
        if self.options.loadlab_account:
            account = {
                "processes": list(self.accounts.values()),
                "lost_workers": lost_workers,
                "own_exit_code": self.environment.process_exit_code,
            }
            Path(self.options.loadlab_account).write_text(json.dumps(account), encoding="ascii")


def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("loadlab")
    group.add_argument("--loadlab-results", default="locust.jsonl", help="The file that gets a line for each request")
    group.add_argument("--loadlab-notes", help="A file that gets the first reply of each failure, unmasked")
    group.add_argument("--loadlab-account", help="A file that gets what the lines cannot tell, at the end")


def start_listening(environment: Environment, **_: object) -> None:
    if not isinstance(environment.runner, WorkerRunner):
        Writer(environment)
    if not isinstance(environment.runner, MasterRunner):
        Recorder(environment)
        count_dropped_requests()


events.init_command_line_parser.add_listener(add_options)
events.init.add_listener(start_listening)
