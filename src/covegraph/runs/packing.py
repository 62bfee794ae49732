"""The stored form of a run or an eval, in which what repeats is kept once, under `shared`.

A trace's outline, sources, templates, model names and passages become positions in that list. A
call's prompt becomes `[position, rest]`: its instruction and examples, and then its own input.
"""

import json
from collections.abc import Iterator
from typing import Any

from covegraph.runs.trace import split_prompt


class Shared:
    """A list that holds each distinct value once."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._positions: dict[str, int] = {}

    def add(self, value: Any) -> int:
        position = self._positions.setdefault(json.dumps(value), len(self.values))
        if position == len(self.values):
            self.values.append(value)
        return position


def pack(record: dict[str, Any]) -> None:
    shared = Shared()
    for trace in _traces(record):
        for holder, key in _repeating(trace):
            holder[key] = shared.add(holder[key])
        for call in trace["calls"]:
            prefix, rest = split_prompt(call["prompt"], call["prefix_chars"])
            call["prompt"] = [shared.add(prefix), rest]
    record["shared"] = shared.values


def unpack(record: dict[str, Any]) -> None:
    """Earlier versions of the formats share nothing, and are left as they are."""
    if (shared := record.pop("shared", None)) is None:
        return
    for trace in _traces(record):
        for holder, key in _repeating(trace):
            holder[key] = shared[holder[key]]
        for call in trace["calls"]:
            position, rest = call["prompt"]
            call["prompt"] = shared[position] + rest


def _repeating(trace: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    yield from ((trace, key) for key in ("outline", "sources", "templates"))
    yield from ((call, "model") for call in trace["calls"])
    for claim in trace["result"]["claims"] if trace["result"] else []:
        passages = [each for each in claim.get("findings", []) if each["kind"] == "passage"]
        yield from ((passage, "text") for passage in [*passages, *claim["citations"]])


def _traces(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "questions" not in record:
        yield record
    for question in record.get("questions", []):
        yield from (each["trace"] for each in question["outcomes"].values() if each["trace"])
