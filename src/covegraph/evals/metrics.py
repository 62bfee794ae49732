"""From each question's counts to a graph's metrics, with paired bootstrap intervals."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from covegraph.evals.rates import f1, flagging
from covegraph.evals.report import DRAFT, Interval, Outcome, Question, Summary

RESAMPLES = 2000
RARITIES = ["very rare", "rare", "medium", "freq", "frequent", "very freq", "very frequent"]

# Each metric is one total over another, and is reported where both were counted.
RATIOS = {
    "precision": ("right", "given"),
    "recall": ("right", "gold"),
    "partial_precision": ("partial_given", "given"),
    "partial_recall": ("partial_gold", "gold"),
    "factscore": ("support", "responded"),
    "factscore_penalised": ("penalised_support", "responded"),
    "facts": ("facts", "responded"),
    "right_kept": ("kept_right", "draft_right"),
    "wrong_removed": ("removed_wrong", "draft_wrong"),
    "true_standing": ("true_standing", "true"),
    "false_flagged": ("false_flagged", "false"),
    "clean_unflagged": ("clean_unflagged", "clean_sentences"),
    "clean_unaltered": ("clean_unaltered", "clean_sentences"),
    "wrong_flagged": ("wrong_flagged", "wrong_sentences"),
    "chance": ("false", "labelled"),
    "agreement": ("agreed", "labelled"),
    "accuracy_in_list": ("asked_right", "asked"),
    "accuracy_alone": ("asked_agrees", "asked"),
}
MEANS = [
    "right", "wrong", "corrected_right", "corrected_wrong", "abstained",
    "calls", "prompt_tokens", "completion_tokens", "seconds",
]  # fmt: skip
TOTALS = ["failed", "incomplete"]
# These get intervals.
ESTIMATES = {
    *RATIOS,
    "f1",
    "partial_f1",
    "balanced_accuracy",
    "auc_pr",
    "auc_roc",
    "right",
    "wrong",
}

Array = NDArray[np.float64]


def summarize(graph: str, questions: Sequence[Question]) -> Summary:
    """One graph's metrics over the questions that have its outcome."""
    questions = [question for question in questions if graph in question.outcomes]
    outcomes = [question.outcomes[graph] for question in questions]
    weights = resamples(len(questions))
    own = _metrics(outcomes, weights)
    draft = {} if graph == DRAFT else _metrics([q.outcomes[DRAFT] for q in questions], weights)
    return Summary(
        graph=graph,
        metrics=measure(outcomes),
        intervals=intervals(own),
        gains=intervals({name: own[name] - draft[name] for name in own if name in draft}),
        by_rarity={
            rarity: measure([q.outcomes[graph] for q in questions if q.rarity == rarity])
            for rarity in _rarities(questions)
        },
    )


def measure(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    metrics = _metrics(outcomes, np.ones((1, len(outcomes))))
    return {name: None if np.isnan(row[0]) else float(row[0]) for name, row in metrics.items()}


def resampled(outcomes: Sequence[Outcome], metric: str) -> Array | None:
    """A metric on each resample of the questions, which are the same for every graph."""
    return _metrics(outcomes, resamples(len(outcomes))).get(metric)


def resamples(size: int) -> Array:
    """How often each question is drawn in each resample. The seed pairs the graphs."""
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return draws.astype(np.float64)


def intervals(samples: dict[str, Array]) -> dict[str, Interval]:
    return {
        name: (float(np.nanquantile(values, 0.025)), float(np.nanquantile(values, 0.975)))
        for name, values in samples.items()
        if name in ESTIMATES and not np.isnan(values).all()
    }


def _metrics(outcomes: Sequence[Outcome], weights: Array) -> dict[str, Array]:
    """Every metric under each row of weights."""
    names = {name for outcome in outcomes for name in outcome.counts}
    totals = {name: weights @ [o.counts.get(name, 0.0) for o in outcomes] for name in names}
    if "draft_wrong" in totals:
        totals["removed_wrong"] = totals["draft_wrong"] - totals["kept_wrong"]
    with np.errstate(invalid="ignore", divide="ignore"):
        metrics = {
            name: totals[part] / totals[whole]
            for name, (part, whole) in RATIOS.items()
            if part in totals and whole in totals
        }
        if "faulty" in totals:
            metrics |= flagging(*(totals[n] for n in ("caught", "flagged", "faulty", "labelled")))
        for kind in ("", "partial_"):
            if f"{kind}recall" in metrics:
                precision, recall = metrics[f"{kind}precision"], metrics[f"{kind}recall"]
                metrics[f"{kind}f1"] = f1(precision, recall)
        if "labelled" in totals:
            metrics |= _areas(outcomes, weights)
    metrics |= {name: totals[name] / len(outcomes) for name in MEANS if name in totals}
    return metrics | {name: totals.get(name, np.zeros(len(weights))) for name in TOTALS}


def _areas(outcomes: Sequence[Outcome], weights: Array) -> dict[str, Array]:
    """AUC-PR and AUC-ROC for finding the false parts, least confident first."""
    levels = np.unique([part.confidence for outcome in outcomes for part in outcome.labelled])
    parts, false = np.zeros((2, len(outcomes), len(levels)))
    for row, outcome in enumerate(outcomes):
        for part in outcome.labelled:
            level = np.searchsorted(levels, part.confidence)
            parts[row, level] += 1
            false[row, level] += not part.true
    found = weights @ false
    precision = np.nan_to_num(found.cumsum(axis=1) / (weights @ parts).cumsum(axis=1))
    true = weights @ parts - found
    ranked_below = found.cumsum(axis=1) - found / 2  # ties are found together, and count half
    return {
        "auc_pr": (precision * found).sum(axis=1) / found.sum(axis=1),
        "auc_roc": (ranked_below * true).sum(axis=1) / (found.sum(axis=1) * true.sum(axis=1)),
    }


def _rarities(questions: Sequence[Question]) -> list[str]:
    """From rare to frequent; names of the user's own come in the order of the file."""
    found = dict.fromkeys(question.rarity for question in questions if question.rarity)
    return sorted(found, key=lambda name: RARITIES.index(name) if name in RARITIES else 99)
