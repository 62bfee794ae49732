"""A statement's words against passages: which passages cover them, and which words none backs."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from covegraph.text.figures import in_digits, spellings
from covegraph.text.words import NEGATIONS, size, stems

_REPEATED = 0.3  # what a word is still worth once a chosen passage has it
_WORTHWHILE = 0.25  # of the best passage's worth. Loosely related text misleads a classifier
_TERSE = 8  # stems, in a line whose negation bears on all of it, such as "parking: no"


def covering(statement: str, passages: Sequence[str], words: int) -> list[int]:
    """The positions of the few passages that hold most of the statement's words, best first.

    The first passage is the search's own best, so it is always among them.
    """
    held = [set(stems(passage)) for passage in passages]
    counts = Counter(stem for each in held for stem in each)
    worth = {s: math.log(1 + len(held) / counts[s]) for s in set(stems(statement)) if counts[s]}

    def gain(at: int) -> float:
        shared = math.fsum(worth[stem] for stem in held[at] & worth.keys())
        return shared / math.pow(len(held[at]) + 10, 0.3)

    chosen: list[int] = []
    left = list(range(len(passages)))
    enough = _WORTHWHILE * max(map(gain, left), default=0)
    while left and words > 0:
        left.remove(best := max(left, key=gain) if chosen else 0)
        if chosen and gain(best) < enough:
            break
        if not chosen or size(passages[best]) <= words:
            chosen.append(best)
            words -= size(passages[best])
            for stem in held[best] & worth.keys():
                worth[stem] *= _REPEATED
    return chosen


class Gaps(NamedTuple):
    """Counts of a statement's distinct words."""

    words: int
    novel: int  # that no passage has
    novel_figures: int
    denied: int  # that the passages have only with "no" or "not", where it has neither


def gaps(statement: str, passages: Sequence[str]) -> Gaps:
    statement, passages = in_digits(statement), list(map(in_digits, passages))
    lines = [set(stems(line)) for passage in passages for line in passage.split("\n")]
    plain = [line for line in lines if len(line) > _TERSE or not line & NEGATIONS]
    held, ours = set[str]().union(*lines), set(stems(statement))
    novel = ours.difference(held, *map(spellings, passages))
    denied = set() if ours & NEGATIONS else (ours & held).difference(*plain)
    return Gaps(len(ours), len(novel), sum(stem[0].isdigit() for stem in novel), len(denied))
