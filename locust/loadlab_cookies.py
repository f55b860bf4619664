"""A user's cookies, by RFC 6265, as in the other interpreters. The jar of requests yields to a Cookie header."""

from __future__ import annotations

import math
import re
import time
from http.cookiejar import http2time  # type: ignore[attr-defined]
from typing import NamedTuple
from urllib.parse import urlsplit

from requests import Response


class Cookie(NamedTuple):
    name: str
    value: str
    path: str
    domain: str
    is_host_only: bool
    is_secure: bool
    end: float
    is_foreign: bool

    @property
    def unquoted(self) -> str:
        return re.sub(r'^"(.*)"$', r"\1", self.value)


def end_of(attributes: dict[str, str]) -> float:
    if re.fullmatch(r"-?\d+", attributes.get("max-age", "")):
        return time.time() + float(attributes["max-age"])
    # Python gives no time for a year before 1970, by which some servers delete a cookie.
    expires = re.sub(r"\b(0\d{3}|1\d{3})(?= \d\d?:)", "1970", attributes.get("expires", ""))
    end = http2time(expires) if expires else None
    return math.inf if end is None else float(end)


def cookies_in(response: Response) -> list[Cookie]:
    """The cookies that a reply sets."""
    if "Set-Cookie" not in response.headers:
        return []
    url, cookies = urlsplit(response.url), []
    for header in response.raw.headers.getlist("Set-Cookie"):
        (name, equals, value), *rest = (part.partition("=") for part in header.split(";"))
        if not name.strip() or not equals:
            continue
        given = {key.strip().lower(): text.strip() for key, _, text in rest}
        path, domain = given.get("path", ""), given.get("domain", "").lower().lstrip(".")
        path = path if path.startswith("/") else url.path.rpartition("/")[0] or "/"
        is_foreign = bool(domain) and not f".{url.hostname}".endswith(f".{domain}")
        scope = (path, domain or str(url.hostname), not domain, "secure" in given)
        cookies.append(Cookie(name.strip(), value.strip(), *scope, end_of(given), is_foreign))
    return cookies


class Jar:
    def __init__(self) -> None:
        self.cookies: dict[tuple[str, str, str], Cookie] = {}

    def keep(self, cookies: list[Cookie]) -> list[Cookie]:
        """Gives those whose values are new to it."""
        fresh = [each for each in cookies if all(kept.value != each.value for kept in self.cookies.values())]
        self.cookies.update({(each.name, each.path, each.domain): each for each in cookies if not each.is_foreign})
        return fresh

    def added_to(self, headers: dict[str, str], url: str) -> dict[str, str]:
        """A request's headers, with the jar's cookies after those of a Cookie header."""
        if not self.cookies:
            return headers
        to = urlsplit(url)
        pairs = [
            f"{each.name}={each.value}"
            for each in sorted(self.cookies.values(), key=lambda each: -len(each.path))
            if (to.scheme == "https" or not each.is_secure)
            and (to.hostname == each.domain or (not each.is_host_only and str(to.hostname).endswith(f".{each.domain}")))
            and each.end > time.time()
            and (to.path == each.path or to.path.startswith(each.path.removesuffix("/") + "/"))
        ]
        name = next((each for each in headers if each.lower() == "cookie"), "Cookie")
        return {**headers, name: "; ".join(filter(None, [headers.get(name), *pairs]))} if pairs else headers
