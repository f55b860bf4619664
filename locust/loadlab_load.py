"""Makes a plan's load, in one process or shared among Locust's workers."""

from __future__ import annotations

import itertools
import json
import math
import os
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable

import gevent
import urllib3
from gevent.event import Event
from gevent.lock import Semaphore
from gevent.pool import Group, Pool
from loadlab_steps import Plan, Visitor
from locust import User, events, task
from locust.env import Environment
from locust.exception import StopUser
from locust.rpc import Message
from locust.runners import STATE_MISSING, MasterRunner, WorkerRunner

PARAMETERS = (
    *("BASE_URL", "APIPATH", "METHOD", "HEADERS", "BODY", "LABEL", "OK_STATUSES", "TIMEOUT_SECONDS", "INSECURE"),
    *("STAGES", "USERS", "RAMP_UP_SECONDS", "LOOPS", "DURATION_SECONDS", "THINK_MIN_MS", "THINK_MAX_MS"),
)
GOLDEN_RATIO = 0.6180339887498949
LOGINS_AT_ONCE = 8
LATEST_ARRIVAL_SECONDS = 1
"""Any later, and the server would see another rate than the planned one. The report counts those as not delivered."""
MOST_OPEN_JOURNEYS = 9000
"""Locust allows itself 10,000 open files."""


def given_parameters() -> dict[str, str]:
    """loadlab gives them in a file, since such common names may be in the user's shell for other purposes."""
    if file := os.environ.get("LOADLAB_PARAMETERS"):
        return dict(json.loads(Path(file).read_bytes()))
    return {name: os.environ[name] for name in PARAMETERS if name in os.environ}


def arrival_times(stages: str) -> Iterator[float]:
    """The seconds at which the area under the rate reaches 0.5, 1.5 and so on. Stages are as "20s:600,10s:0"."""
    began, rate, due = 0.0, 0.0, 0.5
    for stage in stages.split(","):
        length, goal = stage.split(":")
        seconds, target = float(length.strip().rstrip("s")), float(goal)
        area = seconds * (rate + target) / 2
        while due < area:
            yield began + 2 * due / (rate + math.sqrt(max(0, rate**2 + 2 * due * (target - rate) / seconds)))
            due += 1
        began, rate, due = began + seconds, target, due - area


class Share:
    """One process's part of the load: every `processes`-th user, or arrival, from its `rank` on."""

    def __init__(self, environment: Environment, plan: Plan, rank: int, processes: int) -> None:
        assert environment.runner
        self.environment, self.runner, self.plan = environment, environment.runner, plan
        self.rank, self.processes = rank, processes
        self.user_numbers = itertools.count(rank, processes)
        self.journey_numbers = itertools.count(rank, processes)
        self.users_left = plan.number("USERS") // processes
        self.began = time.monotonic()
        self.all_ready = Event()
        self.is_stopping = Event()
        self.active = 0
        environment.events.test_stopping.add_listener(lambda **_: self.is_stopping.set())
        if "INSECURE" in plan.parameters:
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)

    def count_active(self, change: int) -> None:
        self.active += change
        vars(self.environment)["loadlab_active_users"] = self.active

    def sleep_until(self, moment: float) -> bool:
        """Gives whether the load goes on."""
        gevent.sleep(0)
        if moment > time.monotonic():
            self.is_stopping.wait(moment - time.monotonic())
        return not self.is_stopping.is_set()

    def next_flow(self) -> dict[str, Any]:
        """Steps of the golden ratio keep any stretch of journeys close to the weights."""
        flows: list[dict[str, Any]] = self.plan.journeys["flows"]
        number = next(self.journey_numbers)
        if self.plan.is_trial:
            return flows[number]
        bounds = itertools.accumulate(flow["share"] for flow in flows)
        return next((flow for flow, bound in zip(flows, bounds) if number * GOLDEN_RATIO % 1 < bound), flows[0])

    def be_user(self) -> None:
        number, users = next(self.user_numbers), self.plan.number("USERS")
        if number == self.rank:
            self.began = time.monotonic()
        try:
            if self.sleep_until(self.began + self.plan.number("RAMP_UP_SECONDS") * number / (users or math.inf)):
                self.repeat_journeys(Visitor(self.plan, self.environment, number))
        finally:
            self.users_left -= 1
            if self.users_left == 0:
                self.runner.send_message("loadlab_reached", "end")

    def repeat_journeys(self, visitor: Visitor) -> None:
        end = self.began + (self.plan.number("DURATION_SECONDS") or math.inf)
        loops = self.plan.number("LOOPS") or math.inf
        self.count_active(1)
        try:
            visitor.log_in()
            goes_on = True
            while goes_on and loops > 0 and time.monotonic() < end and visitor.stays_in():
                visitor.make_journey(self.next_flow(), end)
                loops -= 1
                pause = random.uniform(self.plan.number("THINK_MIN_MS"), self.plan.number("THINK_MAX_MS")) / 1000
                goes_on = self.sleep_until(min(end, time.monotonic() + pause))
        finally:
            self.count_active(-1)

    def make_arrivals(self) -> None:
        """Locust has only users who wait for their replies, so one of them starts a greenlet for each arrival."""
        connections = urllib3.PoolManager(maxsize=MOST_OPEN_JOURNEYS)
        users = self.plan.journeys["arrivingUsers"]
        rows = range(self.rank % users, users, self.processes)
        logged_in: dict[int, Visitor] = {}
        logging_in: dict[int, Semaphore] = defaultdict(Semaphore)
        journeys = Group()

        def log_in(row: int) -> None:
            logged_in[row] = Visitor(self.plan, self.environment, row, connections)
            logged_in[row].log_in()

        def arrive(row: int, flow: dict[str, Any]) -> None:
            visitor = Visitor(self.plan, self.environment, row, connections)
            self.count_active(1)
            try:
                if row in logged_in:
                    # The user's other journeys wait for one login.
                    with logging_in[row]:
                        if not logged_in[row].stays_in():
                            return
                        visitor.take_over(logged_in[row])
                visitor.make_journey(flow, math.inf)
            finally:
                self.count_active(-1)

        try:
            if self.plan.journeys["login"]:
                Pool(LOGINS_AT_ONCE).map(log_in, rows)
            self.runner.send_message("loadlab_reached", "start")
            gevent.wait([self.all_ready, self.is_stopping], count=1)
            began = time.monotonic()
            times = itertools.islice(arrival_times(self.plan.parameters["STAGES"]), self.rank, None, self.processes)
            for seconds, row in zip(times, itertools.cycle(rows)):
                if not self.sleep_until(began + seconds):
                    break
                if time.monotonic() - began - seconds < LATEST_ARRIVAL_SECONDS and self.active < MOST_OPEN_JOURNEYS:
                    journeys.spawn(self.telling_errors, arrive, row, self.next_flow())
            journeys.join()
        finally:
            journeys.kill()
            self.runner.send_message("loadlab_reached", "end")

    def telling_errors(self, work: Callable[..., None], *args: object) -> None:
        try:
            work(*args)
        except Exception as error:
            self.environment.events.user_error.fire(user_instance=None, exception=error, tb=error.__traceback__)


class Conductor:
    """In the master, or the only process: hands out the plan, starts all workers together, and quits after the last."""

    def __init__(self, environment: Environment, plan: dict[str, Any]) -> None:
        assert environment.runner and environment.parsed_options
        self.runner, self.plan = environment.runner, plan
        self.workers = ["local"]
        self.reached: dict[str, set[str]] = defaultdict(set)
        self.runner.register_message("loadlab_reached", self.on_reached)
        environment.events.test_start.add_listener(self.on_start)

        parameters, options = plan["parameters"], environment.parsed_options
        environment.host = environment.host or parameters.get("BASE_URL", "http://127.0.0.1:5080")
        self.expected = options.expect_workers
        arrival_makers = self.expected if "STAGES" in parameters else 0
        # Without a load of its own, the file follows Locust's options or its web page.
        self.users = arrival_makers or int(parameters.get("USERS", 0))
        if self.users % self.expected:
            sys.exit(f"{self.users} users cannot be divided evenly among {self.expected} workers.")
        if self.users:
            options.num_users, options.spawn_rate, options.run_time = self.users, self.users, None

    def on_start(self, **_: object) -> None:
        if isinstance(self.runner, MasterRunner):
            self.workers = [worker.id for worker in self.runner.clients.ready]
        if self.users and len(self.workers) != self.expected:
            sys.exit(f"The load is divided among {self.expected} workers, but {len(self.workers)} have connected.")
        self.reached.clear()
        # A worker reports as ready before it can take the message, so it may have to be sent again.
        while awaited := self.short_of("share"):
            for worker in awaited:
                share = {"plan": json.dumps(self.plan), "rank": self.workers.index(worker), "of": len(self.workers)}
                self.runner.send_message("loadlab_share", share, worker)
            self.wait_for_all("share", seconds=1)
        if self.users:
            gevent.spawn(self.conduct)

    def on_reached(self, msg: Message, **_: object) -> None:
        self.reached[msg.data].add(msg.node_id)

    def short_of(self, point: str) -> set[str]:
        awaited = set(self.workers) - self.reached[point] - self.reached["end"]
        if isinstance(self.runner, MasterRunner):
            awaited &= {worker.id for worker in self.runner.clients.all if worker.state != STATE_MISSING}
        return awaited

    def wait_for_all(self, point: str, seconds: float = math.inf) -> None:
        deadline = time.monotonic() + seconds
        while self.short_of(point) and time.monotonic() < deadline:
            gevent.sleep(0.02)

    def conduct(self) -> None:
        self.wait_for_all("start")
        self.runner.send_message("loadlab_start")
        self.wait_for_all("end")
        self.runner.quit()


class PlannedUser(User):
    """A locustfile subclasses this, and says how the plan is read."""

    abstract = True
    share: Share

    @classmethod
    def follow(cls, read_plan: Callable[[], dict[str, Any]]) -> None:
        """Only the master calls `read_plan`, so a worker needs no file and no variable."""

        def on_share(environment: Environment, msg: Message) -> None:
            plan = Plan(**json.loads(msg.data["plan"]))
            cls.share = Share(environment, plan, msg.data["rank"], msg.data["of"])
            cls.share.runner.send_message("loadlab_reached", "share")

        def on_init(environment: Environment, **_: object) -> None:
            assert environment.runner
            environment.runner.register_message("loadlab_share", on_share)
            environment.runner.register_message("loadlab_start", lambda **_: cls.share.all_ready.set())
            if not isinstance(environment.runner, WorkerRunner):
                Conductor(environment, read_plan())

        events.init.add_listener(on_init)

    def on_start(self) -> None:
        """A worker that joins after the start has no share, which is told as an error."""
        self.work = self.share.make_arrivals if "STAGES" in self.share.plan.parameters else self.share.be_user

    @task
    def make_load(self) -> None:
        self.share.telling_errors(self.work)
        raise StopUser
