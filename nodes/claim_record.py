"""A claim on its way from a plan to the result: a plain dict, to which each node adds.

Those keys that `results.Claim` has too mean what they do there. The others:

| Key | Written by | Meaning |
|---|---|---|
| `claim` | a plan | Its item or sentence; `text` in the result |
| `item` | a plan | The list item that its question has to name |
| `is_answer` | `claims` | The item itself is the `value`, so a correction can take its place |
| `at` | `claims` | In prose only: `[start, end]` of the `value` in its sentence |
| `listed` | `claims` | The value is one of many, so no other answer refutes or replaces it |
| `loose` | `claims` | Its question may miss it, as in prose, so a second answer can confirm it |
| `context` | `claims` | The topic, with which a faulty question is planned again |
| `evidence` | `retrieve` | The sources that were found for its question |
| `settled` | `claims`, `compare` | It stays unverified whatever a second answer says |
| `close` | `compare` | A list item passed or failed narrowly, so a second answer may turn it |
| `rival` | `compare`, `review` | The answer that refuted it; `splice` takes a correction from it |
| `stand_ins` | `reconsider` | Checked answers, which take the place of one that is dropped |
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from covegraph.text.lists import item_spans
from covegraph.text.words import Span

Check = dict[str, Any]
CLAIM = ("claim", "span", "value", "question")  # what every plan writes


def new_check(part: Mapping[str, Any], claim: str, span: Span | None = None) -> Check:
    """`part` holds a `passage` and its `start`. `span` is within it, and all of it by default."""
    start, end = span or (0, len(part["passage"]))
    offset = part["start"]
    return {"claim": claim, "span": [offset + start, offset + end], "value": None, "question": None}


def item_checks(part: Mapping[str, Any]) -> list[Check]:
    """One check, with no question yet, for each item of a list."""
    passage = part["passage"]
    spans = item_spans(passage) or [(0, len(passage))]
    return [new_check(part, passage[a:b], (a, b)) | {"item": passage[a:b]} for a, b in spans]


def clause_of(claim: Check, part: Mapping[str, Any]) -> str:
    """The claim's own words in its passage."""
    start, end = (at - part["start"] for at in claim["span"])
    return str(part["passage"][start:end])


def in_prose(claim: Check) -> bool:
    return "at" in claim


def answer_was_lost(claim: Check) -> bool:
    """Whether its call failed. A branch that fails leaves a note, and a sound plan leaves none."""
    return bool(claim["question"] and claim.get("note"))


def is_open(claim: Check) -> bool:
    """Whether a second answer could still confirm it."""
    in_doubt = claim["verdict"] == "unverified" and not claim.get("settled")
    return in_doubt and bool(claim.get("loose") or claim.get("is_answer"))


def claims_in(passages: list[dict[str, Any]]) -> list[Check]:
    """A passage whose branch failed has none."""
    return [claim for part in passages for claim in part["claims"] or []]


async def with_claims(
    passages: list[dict[str, Any]], revised: Callable[[Check, dict[str, Any]], Awaitable[Check]]
) -> list[dict[str, Any]]:
    """The passages, with each claim revised."""
    pending = [revised(claim, part) for part in passages for claim in part["claims"] or []]
    done = iter(await asyncio.gather(*pending))
    return [p | {"claims": p["claims"] and [next(done) for _ in p["claims"]]} for p in passages]
