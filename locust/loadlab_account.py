"""Counts what the lines of a process cannot tell: exceptions, users who were lost or abandoned, and a full core.

loadlab_record.py hands the counts to the master, and comes before this in Locust's list of files.
"""

from __future__ import annotations

import logging
import time
from typing import Any

import gevent
from loadlab_record import count_users
from locust import events
from locust.env import Environment
from locust.runners import MasterRunner

LEAST_IDLE_SHARE = 0.1


class IdleClock:
    """The seconds that the event loop has spent waiting. CPU time would miss a process that others leave too little."""

    def __init__(self) -> None:
        self.waited, self.since = 0.0, time.monotonic()
        loop: Any = gevent.get_hub().loop
        try:
            # The last thing before each wait, and the first after it.
            self.watchers = [loop.prepare(ref=False, priority=-2), loop.check(ref=False, priority=2)]
        except TypeError:
            self.watchers = []
        for watcher, callback in zip(self.watchers, (self.begin_wait, self.end_wait)):
            watcher.start(callback)

    def begin_wait(self) -> None:
        self.since = time.monotonic()

    def end_wait(self) -> None:
        self.waited += time.monotonic() - self.since

    @property
    def seconds(self) -> float:
        """libuv, the loop of Windows, has no such watchers, so there CPU time has to do."""
        return self.waited if self.watchers else time.monotonic() - time.process_time()


class Accountant(logging.Handler):
    """Only the log tells it of a user who dies in on_start."""

    def __init__(self, environment: Environment) -> None:
        super().__init__(logging.ERROR)
        self.environment, self.idle = environment, IdleClock()
        counts = dict.fromkeys(["exceptions", "lost_users", "abandoned_users", "seconds", "full_seconds"], 0)
        self.account: dict[str, Any] = {**counts, "first_exception": ""}
        vars(environment)["loadlab_account"] = self.account
        self.timers: list[gevent.Greenlet[[], None]] = []
        environment.events.user_error.add_listener(self.on_user_error)
        environment.events.test_start.add_listener(lambda **_: self.timers.append(gevent.spawn(self.watch_core)))
        environment.events.test_stopping.add_listener(self.on_stopping)
        environment.events.test_stop.add_listener(lambda **_: gevent.killall(self.timers, block=False))
        logging.getLogger("locust.user.users").addHandler(self)

    def count(self, key: str, exception: str) -> None:
        self.account[key] += 1
        self.account["first_exception"] = self.account["first_exception"] or exception

    def on_user_error(self, exception: Exception, **_: object) -> None:
        self.count("exceptions", f"{type(exception).__name__}: {exception}")

    def emit(self, record: logging.LogRecord) -> None:
        self.count("lost_users", record.getMessage().strip().split("\n")[-1])

    def watch_core(self) -> None:
        gevent.sleep(0.1)
        while True:
            began, idle = time.monotonic(), self.idle.seconds
            gevent.sleep(1)
            seconds = time.monotonic() - began
            self.account["seconds"] += round(seconds)
            if self.idle.seconds - idle < LEAST_IDLE_SHARE * seconds:
                self.account["full_seconds"] += round(seconds)

    def on_stopping(self, **_: object) -> None:
        def count_abandoned() -> None:
            self.account["abandoned_users"] = count_users(self.environment)

        # Locust kills the users that are still at work after this time, and their requests fire no event.
        self.timers.append(gevent.spawn_later(max(0, (self.environment.stop_timeout or 0) - 0.05), count_abandoned))


def start_counting(environment: Environment, **_: object) -> None:
    if not isinstance(environment.runner, MasterRunner):
        Accountant(environment)


events.init.add_listener(start_counting)
