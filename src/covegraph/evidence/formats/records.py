"""JSON and JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from covegraph.evidence.flatten import flatten, parse
from covegraph.evidence.formats import Unreadable
from covegraph.evidence.passages import Passage
from covegraph.files import decode

# The keys of a result and of a saved run. Both quote a draft, which would then confirm itself.
_OUR_OUTPUT = [{"draft", "claims", "unchecked"}, {"draft", "visits", "calls"}]


def json_blocks(data: bytes) -> Iterator[Passage]:
    remedy = "Mend it, or name the file .jsonl if it has one object on each line."
    for passage in _passages(decode(data, ""), 1, remedy):
        path = passage.place.removeprefix(".")
        yield passage._replace(place=f", at {path}" if path else "")


def json_lines_blocks(data: bytes) -> Iterator[Passage]:
    for number, line in enumerate(decode(data, "").split("\n"), 1):
        for passage in _passages(line, number, "Put one whole JSON object on each line."):
            yield passage._replace(place=f":{number}")


def _passages(text: str, first_line: int, remedy: str) -> Iterator[Passage]:
    try:
        value: Any = parse(text) if text.strip() else None
    except json.JSONDecodeError as error:
        reason = f"this is not valid JSON ({error.msg}, column {error.colno}). {remedy}"
        raise Unreadable(reason, f":{first_line + error.lineno - 1}") from None
    if isinstance(value, tuple) and any(keys <= dict(value).keys() for keys in _OUR_OUTPUT):
        raise Unreadable("this is a result of covegraph. Keep it apart from the evidence.")
    if value:
        yield from flatten(value)
