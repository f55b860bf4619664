"""What a step sends, and where a redirect leads."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from loadlab_values import Known
from requests import Response

MOST_REDIRECTS = 10
SERVER_AND_REST = re.compile(r"((?:[^/?#]*//)?[^/?#]*)/?([^#]*)")
NOT_OF_A_URL = re.compile(r"%(?![\da-fA-F]{2})|[^\w%!$&'()*+,./:;=?@~-]", re.ASCII)


class Sent(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]
    body: bytes
    hops: int = 0


def request_for(step: dict[str, Any], known: Known, base_url: str) -> Sent:
    url = known.fill([*step.get("server", [base_url]), *step["path"]])
    headers = {name: known.fill(value).strip() for name, value in step["headers"]}
    return Sent(step["method"], url, headers, known.fill_body(step["body"] or []))


def split(url: str) -> tuple[str, str]:
    """Its server, in one spelling, and its path and query."""
    match = SERVER_AND_REST.match(url)
    assert match
    return re.sub(r"^(http:.*):80$|^(https:.*):443$", r"\1\2", match[1].lower()), f"/{match[2]}"


def redirected(sent: Sent, response: Response, base_url: str) -> Sent | str:
    """The request that follows a redirect, as a browser makes it; or why none does."""
    status, location = response.status_code, response.headers.get("Location")
    if not location:
        return f"HTTP {status}, marked as failed"
    server, rest = split(urljoin(sent.url, location))
    stays = server == split(sent.url)[0]
    if not stays and server != split(base_url)[0]:
        return f"HTTP {status} to another server"
    if sent.hops == MOST_REDIRECTS:
        return f"more than {MOST_REDIRECTS} redirects"
    becomes_get = sent.method != "HEAD" if status == 303 else status < 303 and sent.method == "POST"
    # A login's own server may lead on to the target, which gets none of the secrets that were for that server.
    headers = {
        name: value
        for name, value in sent.headers.items()
        if (not becomes_get if name.lower().startswith("content-") else stays)
    }
    # A header is read as Latin-1, which has one character for each byte.
    url = server + NOT_OF_A_URL.sub(lambda match: quote(match[0], safe="", encoding="latin-1"), rest)
    return Sent("GET" if becomes_get else sent.method, url, headers, b"" if becomes_get else sent.body, sent.hops + 1)
