"""The arithmetic of fitting a decision: weights for its signals, and the cut that flags a claim."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from covegraph.evals.rates import f1, flagging

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

CLEAN_UNFLAGGED = 0.92  # the share of right claims that a cut has to leave alone
FOLDS = 5
_CUTS = np.arange(5, 100) / 100
_STEPS = 100
_TIE = 1e-12  # scores that differ only by rounding


@dataclass(frozen=True)
class Sample:
    """One entry for each claim, but for `faulty` and `source`, which have one for each answer."""

    signals: Floats
    wrong: Flags
    settled: Flags  # flagged, whatever its confidence
    answer: NDArray[np.int64]
    faulty: Flags
    source: NDArray[np.int64]  # answers to one source resemble each other, so they share a fold


@dataclass(frozen=True)
class Scores:
    f1: float
    balanced_accuracy: float
    clean_unflagged: float


def chances(signals: Floats, weights: Floats) -> Floats:
    return np.asarray((1 + np.tanh(signals @ weights / 2)) / 2)


def fit(signals: Floats, wrong: Flags, start: Sequence[float]) -> Floats:
    """Logistic regression, drawn towards `start`, so that a few rows change it only a little.

    The wrong claims count for as much as the right ones, however few they are.
    """
    counts = np.where(wrong, 0.5 / max(wrong.mean(), 1e-9), 0.5 / max(1 - wrong.mean(), 1e-9))
    prior = weights = np.array(start, float)
    for _ in range(_STEPS):  # Newton's method, in short steps since it can overshoot
        right = chances(signals, weights)
        slope = signals.T @ (counts * (~wrong - right)) - (weights - prior)
        curve = (signals.T * (counts * right * (1 - right))) @ signals + np.eye(len(prior))
        step = np.linalg.solve(curve, slope)
        weights = weights + step / max(1, np.abs(signals @ step).max(initial=0))
    return weights


def held_out_chances(sample: Sample, start: Sequence[float]) -> Floats:
    """Each claim's confidence, by weights that were fitted without its source."""
    found, folds = np.zeros(len(sample.wrong)), sample.source[sample.answer] % FOLDS
    for fold in range(FOLDS):
        rest = folds != fold
        weights = fit(sample.signals[rest], sample.wrong[rest], start)
        found[~rest] = chances(sample.signals[~rest], weights)
    return found


def scores(sample: Sample, flagged_claims: Flags) -> Scores:
    flagged = np.isin(np.arange(len(sample.faulty)), sample.answer[flagged_claims])
    counts = (flagged & sample.faulty).sum(), flagged.sum(), sample.faulty.sum()
    with np.errstate(invalid="ignore"):
        rates = flagging(*counts, len(flagged))
        f1_score = f1(rates["precision"], rates["recall"])
    return Scores(
        f1=float(f1_score),
        balanced_accuracy=float(rates["balanced_accuracy"]),
        clean_unflagged=float(1 - flagged_claims[~sample.wrong].mean()),
    )


def best_cut(sample: Sample, confidences: Floats) -> tuple[float, Scores]:
    """The cut with the best F1 and balanced accuracy, of those that spare enough right claims."""
    tried = [(float(cut), scores(sample, sample.settled | (confidences < cut))) for cut in _CUTS]
    gentle = [each for each in tried if each[1].clean_unflagged >= CLEAN_UNFLAGGED] or tried[:1]
    merits = [found.f1 + found.balanced_accuracy for _, found in gentle]
    best = [each for each, merit in zip(gentle, merits, strict=True) if merit > max(merits) - _TIE]
    return best[len(best) // 2]
