"""Parsers for the statements in a sentence, and for a judge's word on one."""

import math
import re
from typing import Any

from covegraph.claims.replies import whole_lines
from covegraph.extend import Reply, Unreadable, parser
from covegraph.parsers.replies import Variables
from covegraph.text.markup import plain
from covegraph.text.words import fold

_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")
_NO_FACT = ("none", "chat", "opinion", "advice", "fiction", "title")
_SIDES = {"true": "support", "yes": "support", "false": "conflict", "no": "conflict"}
_LEAST_CHANCE = 0.5  # that the reply is one of the words at all


@parser("facts", reads=("passage", "start"), fields=("claim", "span"))
def facts(reply: Reply, variables: Variables) -> list[dict[str, Any]]:
    """One claim for each line. A passage that yields none is a claim itself, and is not lost."""
    passage, start = variables["passage"], variables["start"]
    lines = [_BULLET.sub("", line) for line in whole_lines(reply) if not line.endswith(":")]
    span = [start, start + len(passage)]
    return [{"claim": claim, "span": span} for claim in dict.fromkeys(lines or [passage])]


@parser("statements", fields=("statement", "value", "question"))
def statements(reply: Reply, _: Variables) -> list[dict[str, str]]:
    """One `statement | key words | question?` on each line, or one word such as `Opinion`."""
    if fold(reply.text) in _NO_FACT:
        return []
    found = []
    for line in whole_lines(reply):
        line = re.sub(r"^Claims?: *", "", _BULLET.sub("", line.replace("**", "")))
        statement, *rest = (part.strip() for part in line.strip("| ").split("|"))
        unmarked = f"{rest[1]}?" if rest[1:] and rest[1] else None  # a stop took its mark
        if question := next((part for part in rest if part.endswith(("?", "？"))), unmarked):
            value = "" if rest[0] == question else rest[0]
            found.append({"statement": statement, "value": value, "question": question})
    if not found:
        raise Unreadable("lines of the form 'statement | key words | question?'")
    return found


@parser("support", fields=("support", "conflict", "verdict", "confidence"))
def support(reply: Reply, _: Variables) -> dict[str, Any]:
    """True, False or Unknown, as the chances of `support` and `conflict`."""
    word = fold(plain(reply.text)).partition(" ")[0]
    if word not in (*_SIDES, "unknown") or not re.match(r"\W*\w+\W*?(?:[.,:;\n]|$)", reply.text):
        raise Unreadable("True, False or Unknown")
    top = next((token.top for token in reply.tokens if fold(token.text)), {})
    chances = {"support": 0.0, "conflict": 0.0, "unknown": 0.0}
    for text, logprob in top.items():
        if side := _SIDES.get(fold(text), "unknown" if fold(text) in ("un", "unknown") else None):
            chances[side] += math.exp(logprob)
    if (total := sum(chances.values())) < _LEAST_CHANCE:
        chances, total = dict.fromkeys(chances, 0.0) | {_SIDES.get(word, "unknown"): 1.0}, 1.0
    return {
        "support": chances["support"] / total,
        "conflict": chances["conflict"] / total,
        "verdict": "consistent" if _SIDES.get(word) == "support" else "inconsistent",
        "confidence": chances["support"] / total if top else None,
    }
