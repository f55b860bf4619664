"""One visitor: a row of data, cookies and what was captured, and the steps that they take."""

from __future__ import annotations

import base64
import math
import random
import time
from http.cookiejar import DefaultCookiePolicy
from typing import Any

import gevent
from loadlab_cookies import Cookie, Jar, cookies_in
from loadlab_requests import Sent, redirected, request_for
from loadlab_values import Known, Reply
from locust.clients import HttpSession
from locust.env import Environment
from requests import PreparedRequest, Request, Response, Timeout
from urllib3 import PoolManager

KEPT_CHARACTERS = 8000
NO_COOKIES = DefaultCookiePolicy(allowed_domains=[])


class Plan:
    """What to send and how much, as the master hands it to each worker."""

    def __init__(self, parameters: dict[str, str], journeys: dict[str, Any], data: dict[str, Any]) -> None:
        self.parameters, self.journeys = parameters, journeys
        self.rows: list[dict[str, str]] = data["rows"]
        self.variables: dict[str, str] = data["environment"]
        self.files = [base64.b64decode(file) for file in data["files"]]
        self.is_trial = "TRIAL" in parameters
        self.noted_causes: set[str] = set()

    def number(self, name: str) -> float:
        return float(self.parameters.get(name, 0))


class ExactSession(HttpSession):
    def prepare_request(self, request: Request) -> PreparedRequest:
        prepared: PreparedRequest = super().prepare_request(request)
        # requests would undo some escapes, such as those of dots.
        prepared.url = str(request.url)
        return prepared

    def send(self, request: PreparedRequest, **options: Any) -> Response:
        # The time-out of requests starts anew with each byte that arrives.
        with gevent.Timeout(options.pop("timeout"), False):  # type: ignore[arg-type]
            return super().send(request, **options)
        raise Timeout("request timeout", request=request)


class Visitor:
    def __init__(self, plan: Plan, environment: Environment, row: int, connections: PoolManager | None = None) -> None:
        self.plan = plan
        self.known = Known(plan.rows[row % len(plan.rows)], plan.variables, plan.files)
        self.base_url = str(environment.host).rstrip("/")
        self.client = ExactSession(self.base_url, environment.events.request, None, pool_manager=connections)
        self.client.trust_env = False
        self.client.verify = "INSECURE" not in plan.parameters
        # Like the other engines, it asks for no compression.
        self.client.headers.clear()
        self.client.headers["User-Agent"] = "Locust"
        self.client.cookies.set_policy(NO_COOKIES)
        self.jar = Jar()
        self.is_in, self.login_due = True, math.inf

    def take_over(self, other: Visitor) -> None:
        """Starts from what the other's login left."""
        self.known.captured.update(other.known.captured)
        self.jar.cookies.update(other.jar.cookies)

    def log_in(self) -> None:
        self.known.captured.clear()
        self.jar.cookies.clear()
        self.login_due = time.monotonic() + self.plan.journeys.get("loginEverySeconds", math.inf)
        self.is_in = self.take_all(self.plan.journeys["login"], None, math.inf)

    def stays_in(self) -> bool:
        """Logs in again if that is due."""
        if self.is_in and time.monotonic() >= self.login_due:
            self.log_in()
        return self.is_in

    def make_journey(self, flow: dict[str, Any], end: float) -> None:
        if flow.get("forgetsCookies"):
            self.jar.cookies.clear()
        self.take_all(flow["steps"], flow["name"], end)

    def take_all(self, steps: list[dict[str, Any]], flow: str | None, end: float) -> bool:
        """No step starts after `end`. The login is the flow without a name."""
        for index, step in enumerate(steps):
            if time.monotonic() >= end:
                break
            succeeded = self.take(step, flow)
            # A failure keeps the pauses of the steps that it skips too, or a server that fails would get more load.
            think_ms = sum(random.uniform(*each["thinkMs"]) for each in ([step] if succeeded else steps[index:]))
            if think_ms and not self.plan.is_trial:
                gevent.sleep(max(0, min(think_ms / 1000, end - time.monotonic())))
            if not succeeded:
                return False
        return True

    def take(self, step: dict[str, Any], flow: str | None) -> bool:
        """Sends its request, then each redirect and further try. Gives whether it succeeded."""
        deadline = time.monotonic() + step["timeoutSeconds"]
        sent, is_repeat = request_for(step, self.known, self.base_url), False
        cookies: list[Cookie] = []
        while True:
            notes: list[tuple[str, object]] = []
            with self.client.request(
                sent.method,
                sent.url,
                name=step["name"],
                catch_response=True,
                context={"loadlab": {"setup": flow is None, "repeat": is_repeat, "notes": notes}},
                data=sent.body,
                headers=self.jar.added_to(sent.headers, sent.url),
                timeout=step["timeoutSeconds"],
                allow_redirects=False,
            ) as response:
                cookies += (just_set := cookies_in(response))
                reply = Reply(response, cookies)
                pause = random.uniform(*step["until"]["pauseMs"]) / 1000 if "until" in step else 0
                outcome = self.judge(step, sent, reply, deadline - time.monotonic(), pause)
                if secrets := self.given_secrets(step, self.jar.keep(just_set)):
                    notes.append(("secrets", secrets))
                if isinstance(outcome, str):
                    response.failure(outcome)
                    notes += self.failure_notes({"label": step["name"], "flow": flow, "cause": outcome}, sent, reply)
                    return False
                response.success()
            if outcome is True:
                return True
            if outcome is False:
                gevent.sleep(pause)
            sent, is_repeat = outcome or request_for(step, self.known, self.base_url), True

    def judge(self, step: dict[str, Any], sent: Sent, reply: Reply, left: float, pause: float) -> Sent | str | bool:
        """Gives the redirect to follow, why the step failed, or else whether it is done. `until` has `left` seconds."""
        if not (status := reply.response.status_code):
            error = getattr(reply.response, "error", None)
            while error and error.__context__:
                error = error.__context__  # The root holds no URL, and so no token.
            return f"{type(error).__name__}: {error}"
        if status in step.get("redirects", ()):
            return redirected(sent, reply.response, self.base_url)
        if status not in step["okStatuses"]:
            return f"HTTP {status}{', marked as failed' if status < 400 else ''}"
        if "until" in step and (awaited := reply.first_failure(step["until"]["checks"], self.known)):
            return awaited if pause >= left else False
        if "until" in step and left <= 0:
            return str(step["until"]["checks"][0]["failure"])
        return reply.first_failure(step["checks"], self.known) or True

    def failure_notes(self, failure: dict[str, Any], sent: Sent, reply: Reply) -> list[tuple[str, object]]:
        # Every failed login is told, since each takes a user out of the load.
        if not (is_login := failure["flow"] is None):
            if failure["cause"] in self.plan.noted_causes and not self.plan.is_trial:
                return []
            self.plan.noted_causes.add(failure["cause"])
        shown = {**sent._asdict(), "body": sent.body[:KEPT_CHARACTERS].decode(errors="replace")}
        exchange = {"sent": shown, "reply": noted_reply(reply), "secrets": self.secrets()}
        return [("failure", {**failure, "isLogin": is_login, **exchange})]

    def given_secrets(self, step: dict[str, Any], cookies: list[Cookie]) -> list[tuple[str, str]]:
        """The server may write them to its own log, which is kept with the run."""
        names = {check.get("captureAs") for check in step["checks"]} & set(self.plan.journeys["secretCaptures"])
        captured = [("{{" + name + "}}", value.text) for name, value in self.known.captured.items() if name in names]
        return captured + [("***", cookie.unquoted) for cookie in cookies]

    def secrets(self) -> list[tuple[str, str]]:
        return [
            *(("{{" + column + "}}", self.known.row[column]) for column in self.plan.journeys["secretColumns"]),
            *(("{{" + name + "}}", value.text) for name, value in self.known.captured.items()),
            *(("${" + name + "}", value) for name, value in self.plan.variables.items()),
            *(("***", cookie.unquoted) for cookie in self.jar.cookies.values()),
        ]


def noted_reply(reply: Reply) -> dict[str, object] | None:
    if not (status := reply.response.status_code):
        return None
    return {"status": status, "headers": dict(reply.response.headers), "body": reply.body[:KEPT_CHARACTERS]}
