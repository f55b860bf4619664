"""Holds a user's own locustfile to what the scenario asks, and writes down the load that it really made.

loadlab loads this beside the file. It imports nothing of loadlab's, so that a master can send it to its workers.
"""

from __future__ import annotations

import json
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import gevent
import requests
import urllib3
from geventhttpclient._parser import HTTPParseError
from locust import FastHttpUser, events
from locust.clients import HttpSession
from locust.contrib.fasthttp import FastHttpSession
from locust.env import Environment
from locust.rpc import Message
from locust.runners import MasterRunner, WorkerRunner

COUNTING_SECONDS = 0.1


class RequestTimeout(TimeoutError, HTTPParseError):
    """FastHttpUser takes the first for a failure while it waits for a reply, and only the second while it reads one."""


def limit_requests(seconds: float) -> None:
    """The time-outs of both clients start anew with each byte that arrives."""
    send, request = HttpSession.send, FastHttpSession.request

    def send_in_time(session: HttpSession, prepared: requests.PreparedRequest, **options: Any) -> requests.Response:
        with gevent.Timeout(seconds, False):  # type: ignore[arg-type]
            return send(session, prepared, **options)
        raise requests.Timeout("request timeout", request=prepared)

    def request_in_time(*arguments: Any, **options: Any) -> Any:
        with gevent.Timeout(seconds, RequestTimeout("request timeout")):
            return request(*arguments, **options)

    setattr(HttpSession, "send", send_in_time)  # noqa: B010
    setattr(FastHttpSession, "request", request_in_time)  # noqa: B010


def set_up_clients(options: Any) -> None:
    # Its default is to accept any certificate. A class that says so itself still does.
    FastHttpUser.insecure = options.loadlab_insecure
    if options.loadlab_insecure:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        setattr(HttpSession, "verify", property(lambda _: False, lambda *_: None))  # noqa: B010
    if options.loadlab_timeout:
        limit_requests(options.loadlab_timeout)


class UserCounter:
    """In a process that makes load."""

    def __init__(self, environment: Environment) -> None:
        assert environment.runner
        self.environment, self.runner = environment, environment.runner
        self.users, self.user_seconds = 0, 0.0
        self.counting: gevent.Greenlet[[], None] | None = None
        spawn_users = self.runner.spawn_users

        def spawn_counted(counts: dict[str, int], *more: Any, **options: Any) -> Any:
            self.users += sum(counts.values())
            return spawn_users(counts, *more, **options)

        setattr(self.runner, "spawn_users", spawn_counted)  # noqa: B010
        environment.events.test_start.add_listener(self.on_start)
        environment.events.test_stopping.add_listener(self.on_stopping)

    def on_start(self, **_: object) -> None:
        """After the file's own listeners. A worker has the master's options only now."""
        set_up_clients(self.environment.parsed_options)
        self.counting = gevent.spawn(self.keep_counting)
        self.runner.send_message("loadlab_began")

    def keep_counting(self) -> None:
        while True:
            began = time.monotonic()
            gevent.sleep(COUNTING_SECONDS)
            self.user_seconds += self.runner.user_count * (time.monotonic() - began)

    def on_stopping(self, **_: object) -> None:
        if self.counting is not None:
            self.counting.kill(block=False)
        self.runner.send_message("loadlab_users", [self.users, self.user_seconds])


class Keeper:
    """In the master, or the only process: ends the load on time, and lets no more users start than were asked for."""

    def __init__(self, environment: Environment) -> None:
        assert environment.runner and environment.parsed_options
        self.runner, self.options = environment.runner, environment.parsed_options
        self.shape = environment.shape_class and type(environment.shape_class).__name__
        self.run_time = self.options.run_time
        self.is_timed = bool(self.run_time and (self.options.loadlab_users or not self.shape))
        self.is_endless = self.options.loadlab_needs_end and not self.shape and not self.run_time
        self.refused_users = 0
        self.counts: dict[str, list[float]] = {}
        self.began = self.ended = 0.0
        self.timer: gevent.Greenlet[[], None] | None = None
        # Locust's own timer would count imports and listeners as part of the run. It is not set with a shape.
        if not self.shape:
            self.options.run_time = None
        self.start_users = self.runner.start
        setattr(self.runner, "start", self.start)  # noqa: B010
        self.runner.register_message("loadlab_began", self.on_began)
        self.runner.register_message("loadlab_users", lambda msg, **_: self.counts.update({msg.node_id: msg.data}))
        environment.events.test_stopping.add_listener(self.on_stopping)
        environment.events.quit.add_listener(self.on_quit)

    def start(self, user_count: int, *more: Any, **options: Any) -> None:
        self.options.run_time = self.run_time
        if 0 < self.options.loadlab_users < user_count:
            self.refused_users = user_count
        if self.refused_users or self.is_endless:
            gevent.spawn(self.runner.quit)
        else:
            self.start_users(user_count, *more, **options)

    def on_began(self, msg: Message, **_: object) -> None:
        """The duration counts from when the last process is ready."""
        if self.timer is not None:
            self.timer.kill(block=False)
        self.began = time.monotonic()
        if self.is_timed:
            self.timer = gevent.spawn(self.end_on_time)

    def end_on_time(self) -> None:
        # The loop's clock stands still while Python is busy, so its timer may be early.
        while (left := self.began + self.run_time - time.monotonic()) > 0:
            gevent.sleep(left)
        gevent.spawn(self.runner.quit)

    def on_stopping(self, **_: object) -> None:
        self.ended = self.ended or time.monotonic()

    def on_quit(self, **_: object) -> None:
        sent = {
            "users": sum(users for users, _ in self.counts.values()),
            "user_seconds": sum(seconds for _, seconds in self.counts.values()),
            "seconds": self.began and self.ended - self.began,
            "shape": self.shape,
            "refused_users": self.refused_users,
            "is_endless": self.is_endless,
        }
        Path(self.options.loadlab_sent).write_text(json.dumps(sent), encoding="ascii")


def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("loadlab's scenario")
    group.add_argument("--loadlab-sent", help="A file that gets the load that was made, at the end")
    group.add_argument("--loadlab-users", type=int, default=0, help="The users that the scenario asks for")
    group.add_argument("--loadlab-timeout", type=float, default=0, help="The seconds that a whole request may take")
    group.add_argument("--loadlab-needs-end", action="store_true", help="Send nothing without a shape or a run time")
    group.add_argument("--loadlab-insecure", action="store_true", help="Accept any certificate")


def start_holding(environment: Environment, **_: object) -> None:
    if not isinstance(environment.runner, WorkerRunner):
        Keeper(environment)
    if not isinstance(environment.runner, MasterRunner):
        UserCounter(environment)


events.init_command_line_parser.add_listener(add_options)
events.init.add_listener(start_holding)
