"""Fills the templates of journeys.json, escaping each value for where it lands, and reads values out of a reply."""

from __future__ import annotations

import html
import json
import random
import re
import time
import uuid
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import cached_property
from typing import Any, Callable, NamedTuple
from urllib.parse import quote, unquote

from loadlab_cookies import Cookie
from requests import Response


class Value(NamedTuple):
    text: str
    is_json: bool = False
    """A number, boolean, list or object, as JSON."""


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def percent_encoded(text: str) -> str:
    return quote(text, safe="!*'()", errors="replace")


BARE = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?|true|false")
ESCAPES: dict[str, Callable[[Value], str]] = {
    "text": lambda value: value.text,
    # Dots alone would climb the path.
    "url": lambda value: "%2E" * len(value.text) if value.text in (".", "..") else percent_encoded(value.text),
    "header": lambda value: re.sub(r"[^ -~]+", lambda match: percent_encoded(match[0]), value.text),
    "xml": lambda value: re.sub(r"[&<>\"']", lambda match: f"&#{ord(match[0])};", value.text),
    "json": lambda value: quoted(value.text)[1:-1],
    "json-value": lambda value: value.text if value.is_json else quoted(value.text),
    "json-bare": lambda value: value.text if value.is_json or BARE.fullmatch(value.text) else quoted(value.text),
}


@dataclass
class Known:
    """What one user can put into a request."""

    row: dict[str, str]
    variables: dict[str, str]
    files: list[bytes]
    captured: dict[str, Value] = field(default_factory=dict)

    def value_of(self, piece: dict[str, Any]) -> Value:
        if "variable" in piece:
            return Value(self.variables[piece["variable"]])
        if "uuid" in piece:
            return Value(str(uuid.uuid4()))
        if piece.get("timestamp") == "iso":
            return Value(datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z"))
        if "timestamp" in piece:
            return Value(str(int(time.time() * (1 if piece["timestamp"] == "s" else 1000))), True)
        if "name" in piece:
            return self.captured.get(piece["name"]) or Value(self.row.get(piece["name"], ""))
        return Value(str(random.randint(*piece["random"])), True)

    def fill(self, template: list[Any]) -> str:
        return "".join(each if isinstance(each, str) else ESCAPES[each["as"]](self.value_of(each)) for each in template)

    def fill_body(self, body: list[Any]) -> bytes:
        return b"".join(
            self.files[each["file"]]
            if isinstance(each, dict) and "file" in each
            else self.fill([each]).encode(errors="replace")
            for each in body
        )


def parse_number(text: str) -> float:
    """As in the other engines, 5.0 is 5."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


DECODERS: dict[str, Callable[[str], str]] = {
    "html": lambda text: re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), text),
    "url": unquote,
}


def find(node: Any, path: list[str | int | None], chance: float) -> list[Any]:
    """The one value at the path, or nothing. `chance`, from 0 to 1, picks the item of [*]."""
    if not path:
        return [node]
    key, *rest = path
    if isinstance(node, dict):
        return find(node[key], rest, chance) if key in node else []
    if not isinstance(node, list) or isinstance(key, str):
        return []
    if key is not None:
        return find(node[key], rest, chance) if -len(node) <= key < len(node) else []
    first = chance * len(node)
    found = (find(item, rest, first % 1) for item in node[int(first) :] + node[: int(first)])
    return next((each for each in found if each and each[0] is not None), [])


class Reply:
    def __init__(self, response: Response, cookies: list[Cookie]) -> None:
        """`cookies` are all that its step has set."""
        self.response, self.cookies, self.chance = response, cookies, random.random()

    @cached_property
    def body(self) -> str:
        return (self.response.content or b"").decode("utf-8-sig", errors="replace")

    @cached_property
    def parsed(self) -> list[Any]:
        """The body's one JSON value, or nothing."""
        try:
            return [json.loads(self.body, parse_float=parse_number)]
        except ValueError:
            return []

    def json_at(self, path: list[str | int | None]) -> Value | None:
        if not (found := find(self.parsed, [0, *path], self.chance)):
            return None
        [node] = found
        if isinstance(node, str):
            return Value(node)
        return Value(json.dumps(node, ensure_ascii=False, separators=(",", ":")), True)

    def value_at(self, source: dict[str, Any]) -> Value | None:
        if "json" in source:
            return self.json_at(source["json"])
        if "header" in source:
            text = self.response.headers.get(source["header"])
        elif "cookie" in source:
            text = {cookie.name: cookie.unquoted for cookie in self.cookies}.get(source["cookie"])
        elif "status" in source:
            text = str(self.response.status_code)
        else:
            text = self.body
        if text is not None and "pattern" in source:
            # Python writes a named group with a P, and its \w and \d take in all of Unicode.
            match = re.search(re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", source["pattern"]), text, re.ASCII)
            text = match and next(group for group in (*match.groups()[:1], match[0]) if group is not None)
        if text is None:
            return None
        return Value(DECODERS[source["decode"]](text) if "decode" in source else text)

    def first_failure(self, checks: list[dict[str, Any]], known: Known) -> str | None:
        """Holds the reply to a step's expectations, and takes its captures."""
        for check in checks:
            value = self.value_at(check["source"])
            if (
                value is None
                or ("captureAs" in check and value == Value("null", True))
                or ("equals" in check and value.text != known.fill(check["equals"]))
                or ("contains" in check and known.fill(check["contains"]) not in value.text)
            ):
                return str(check["failure"])
            if "captureAs" in check:
                known.captured[check["captureAs"]] = value
        return None
