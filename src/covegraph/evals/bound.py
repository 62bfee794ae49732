"""Choosing a confidence threshold that reaches a precision, with a finite-sample guarantee.

Claims within a question err together, so the unit is the question: its precision is the share
of its kept items that are right. Questions that keep something are independent draws of a
number in [0, 1], whose mean Hoeffding's inequality (in its relative-entropy form) bounds from
below. The thresholds are fixed in advance and share `delta` equally, so all the bounds hold at
once, and any of them may be chosen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

THRESHOLDS = [step / 10 for step in range(10)]

Kept = Sequence[Sequence[bool]]  # for each question, whether each item of its answer is right


@dataclass(frozen=True)
class Candidate:
    threshold: float
    answered: int  # questions that keep an item
    right: int  # right items kept
    precision: float | None  # the mean over answered questions
    bound: float  # the true precision is at least this


def candidate(threshold: float, kept: Kept, delta: float) -> Candidate:
    """One of `THRESHOLDS`. The chance that any of their bounds is wrong is at most `delta`."""
    shares = [fmean(items) for items in kept if items]
    mean = fmean(shares) if shares else None
    bound = _lower_bound(mean, len(shares), delta / len(THRESHOLDS)) if mean else 0.0
    return Candidate(threshold, len(shares), sum(map(sum, kept)), mean, bound)


def choose(found: Sequence[Candidate], precision: float) -> Candidate | None:
    """The threshold that keeps most, among those shown to reach the precision."""
    passed = [candidate for candidate in found if candidate.bound >= precision]
    return max(passed, key=lambda each: (each.right, each.bound), default=None)


def questions_needed(observed: float, precision: float, delta: float) -> int:
    """How many answered questions would show the precision, if a higher observed one held."""
    return math.ceil(math.log(len(THRESHOLDS) / delta) / _divergence(observed, precision))


def _lower_bound(mean: float, size: int, delta: float) -> float:
    low, high = 0.0, mean
    for _ in range(40):
        middle = (low + high) / 2
        if size * _divergence(mean, middle) >= math.log(1 / delta):
            low = middle
        else:
            high = middle
    return low


def _divergence(seen: float, true: float) -> float:
    return sum(p * math.log(p / q) for p, q in [(seen, true), (1 - seen, 1 - true)] if p)
