"""What of a model's reply can be used: its whole part, its answer, and its words' chances."""

import math
import re

from covegraph.extend import (
    Reply,
)
from covegraph.text.markup import plain
from covegraph.text.questions import YES_OR_NO, is_closed, is_no_answer
from covegraph.text.words import stems, words

NOTHING = re.compile(r"\W*(none|nothing|no facts?|n/a)\W*", re.IGNORECASE)
_WHOLE_SENTENCES = re.compile(r".*(?:[.!?][\"')”]*(?=\s)|[。！？]|\n)", re.DOTALL)


def whole_lines(reply: Reply) -> list[str]:
    lines = reply.text.split("\n")
    return [
        line.strip() for line in lines[: -1 if reply.finish == "length" else None] if line.strip()
    ]


def whole_part(reply: Reply) -> str:
    """A cut-off reply up to its last full stop, or else its last comma."""
    if reply.finish != "length":
        return reply.text
    whole = _WHOLE_SENTENCES.match(reply.text.lstrip())
    return whole[0] if whole else reply.text.rpartition(", ")[0]


def answer_in(reply: Reply, question: str) -> str:
    """Its plain text, or "" if it is no answer. Nor is a bare yes one to an open question."""
    text = plain(whole_part(reply))
    is_bare = YES_OR_NO.match(text) and len(stems(text)) == 1 and not is_closed(question)
    return "" if is_bare or is_no_answer(text) else text


def word_chances(reply: Reply) -> list[tuple[str, str, float]]:
    """Each word's stem, its text, and the probability of its least likely token."""
    text = "".join(token.text for token in reply.tokens)
    logprobs = [token.logprob for token in reply.tokens for _ in token.text]
    return [(stem, text[a:b], math.exp(min(logprobs[a:b]))) for stem, a, b in words(text)]
