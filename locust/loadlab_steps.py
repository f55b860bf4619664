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

    def take_over(self, other: Visitor) -> None:
        """Starts from what the other's login left."""
        self.known.captured.update(other.known.captured)
        self.jar.cookies.update(other.jar.cookies)

    def log_in(self) -> bool:
        return self.take_all(self.plan.journeys["login"], None, math.inf)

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
        notes: list[tuple[str, object]] = []
        url = self.base_url + self.known.fill(step["path"])
        headers = {name: self.known.fill(value).strip() for name, value in step["headers"]}
        body = self.known.fill_body(step["body"] or [])
        with self.client.request(
            step["method"],
            url,
            name=step["name"],
            catch_response=True,
            context={"loadlab": {"setup": flow is None, "notes": notes}},
            data=body,
            headers=self.jar.added_to(headers, url),
            timeout=step["timeoutSeconds"],
            allow_redirects=False,
        ) as response:
            if not response.status_code:
                error = response.error
                while error and error.__context__:
                    error = error.__context__  # The root holds no URL, and so no token.
                cause: str | None = f"{type(error).__name__}: {error}"
            elif response.status_code not in step["okStatuses"]:
                cause = f"HTTP {response.status_code}{', marked as failed' if response.status_code < 400 else ''}"
            else:
                cause = Reply(response).first_failure(step["checks"], self.known)
            if secrets := self.given_secrets(step, self.jar.keep(cookies_in(response))):
                notes.append(("secrets", secrets))
            if cause is None:
                response.success()
                return True
            response.failure(cause)
            # Every failed login is told, since each takes a user out of the load.
            if flow is None or self.plan.is_trial or cause not in self.plan.noted_causes:
                if flow is not None:
                    self.plan.noted_causes.add(cause)
                text = body[:KEPT_CHARACTERS].decode(errors="replace")
                sent = {"method": step["method"], "url": url, "headers": headers, "body": text}
                failure = {"label": step["name"], "flow": flow, "isLogin": flow is None, "cause": cause, "sent": sent}
                notes.append(("failure", {**failure, "reply": noted_reply(response), "secrets": self.secrets()}))
        return False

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


def noted_reply(response: Response) -> dict[str, object] | None:
    if not response.status_code:
        return None
    body = Reply(response).body[:KEPT_CHARACTERS]
    return {"status": response.status_code, "headers": dict(response.headers), "body": body}
