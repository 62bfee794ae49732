"""Parsers for FActScore: a sentence's atomic facts, and a judge's answer about one."""

import math
import re
from collections.abc import Mapping
from typing import Any

from covegraph.extend import Reply, Unreadable, parser

from .parse_replies import whole_lines

_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def _truth(text: str) -> bool | None:
    word = re.search(r"\w+", text.lower())
    return _TRUTH.get(word[0]) if word else None


@parser("facts", reads=("passage", "start"), fields=("claim", "span"))
def facts(reply: Reply, variables: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One claim for each line. A passage that yields none is a claim itself, and is not lost."""
    passage, start = variables["passage"], variables["start"]
    lines = [_BULLET.sub("", line) for line in whole_lines(reply) if not line.endswith(":")]
    span = [start, start + len(passage)]
    return [{"claim": claim, "span": span} for claim in dict.fromkeys(lines or [passage])]


@parser("support", fields=("verdict", "confidence"))
def support(reply: Reply, _: Mapping[str, Any]) -> dict[str, Any]:
    """True or False, as a `verdict`, with the `confidence` in True where the reply tells it."""
    if (true := _truth(reply.text)) is None:
        raise Unreadable("True or False")
    top = next((token.top for token in reply.tokens if _truth(token.text) is not None), {})
    yes, no = (sum(math.exp(top[t]) for t in top if _truth(t) is side) for side in (True, False))
    return {
        "verdict": "consistent" if true else "inconsistent",
        "confidence": yes / (yes + no) if yes + no else None,
    }
