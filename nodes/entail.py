"""Reads a judge's answer to whether a source supports a statement."""

import math
import re
from collections.abc import Mapping
from typing import Any

from covegraph.extend import Reply, Unreadable, parser

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def _truth(text: str) -> bool | None:
    word = re.search(r"\w+", text.lower())
    return _TRUTH.get(word[0]) if word else None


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
