"""How likely a value is, given what `recall` kept of a blind answer."""

import math
from collections.abc import Iterable

from covegraph.results import Source
from covegraph.text.values import compare, mentions
from covegraph.text.words import ARTICLES, fold, overlap

from .recall import Recalled

_OTHER_ANSWERS = 10  # that share what the model's own answer leaves over


def sureness(reply: Recalled) -> float:
    """The probability of the answer that the model gave."""
    if "samples" in reply:
        return _share(reply["text"], reply["samples"])
    return float(min(p for _, p in reply["parts"][0]["tokens"]))


def support(value: str, reply: Recalled) -> float:
    """The probability of a value that the answer states."""
    if "samples" in reply:
        return _share(value, reply["samples"])
    own = stated(value, reply)
    # "England" is certain after "Leeds,", so a value is also weighed by how the answer began.
    return min(own, math.sqrt(own * reply["parts"][0]["tokens"][0][1]))


def stated(value: str, reply: Recalled) -> float:
    """The probability of a value's least likely token, where the answer first states it."""
    if "samples" in reply:
        return _share(value, reply["samples"])
    parts, wanted = reply["parts"], fold(value)
    tokens = next((p for p in parts if compare(value, p["so_far"]) == "agree"), parts[0])["tokens"]
    return float(min([p for text, p in tokens if text in wanted] or [p for _, p in tokens]))


def runner_up(value: str, reply: Recalled) -> float:
    """The probability of a value that the answer does not state."""
    if "samples" in reply:
        return _share(value, reply["samples"]) * (1 - sureness(reply))
    start = " ".join(word for word in fold(value).split() if word not in ARTICLES)
    given = fold(reply["text"])
    openings = {fold(token): p for token, p in reply["openings"].items()}
    # An opening that the given answer shares, such as the 1 of a year, says nothing.
    mass = sum(p for t, p in openings.items() if t and start.startswith(t) and t not in given)
    return float(max(mass, (1 - sureness(reply)) / _OTHER_ANSWERS))


def presence(value: str, clause: str, sentence: str, evidence: Iterable[Source]) -> float:
    """How much of a claim's wording the evidence holds at all, from 0 to 1."""
    text = " ".join(source["text"] for source in evidence)
    stated = 1.0 if mentions(text, value) else overlap(value, text) ** 2
    return (stated + overlap(clause, text) ** 2 + overlap(sentence, text) ** 2) / 3


def _share(value: str, samples: list[str]) -> float:
    # One draw is held back, so that a few samples never add up to certainty.
    return sum(compare(value, sample) == "agree" for sample in samples) / (len(samples) + 1)
