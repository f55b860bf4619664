"""Has each request of a user's own locustfile tell the probe its label. loadlab loads this in the extra run alone."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from locust.clients import HttpSession
from locust.contrib.fasthttp import FastHttpSession

LONGEST_LABEL = 300


def send_labels(session_class: Any) -> None:
    request = session_class.request

    def request_with_label(session: Any, method: str, url: str, *more: Any, **options: Any) -> Any:
        label = options.get("name") or (more[0] if more else None) or getattr(session, "request_name", None) or url
        header = quote(str(label)[:LONGEST_LABEL], safe="", errors="replace")
        options["headers"] = {**(options.get("headers") or {}), "Loadlab-Label": header}
        return request(session, method, url, *more, **options)

    session_class.request = request_with_label


send_labels(HttpSession)
send_labels(FastHttpSession)
