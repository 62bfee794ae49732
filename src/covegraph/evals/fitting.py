"""`fit_weights`: a decision's weights, from answers whose wrong spans are labelled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from covegraph.errors import InputError, ModelError
from covegraph.evals import regression
from covegraph.evals.calibrated_file import graph_text
from covegraph.evals.data import Example
from covegraph.evals.regression import Sample, Scores
from covegraph.evals.runner import Run, Runner
from covegraph.evals.spans import overlaps
from covegraph.results import Claim, flags
from covegraph.runtime.loaded import origin
from covegraph.spec.graph_file import Entry

FEWEST = 10  # of faulty answers, and of clean ones
_WHILE_FITTING = {"unverified": "keep", "correct": False}  # so that no model is asked to edit


@dataclass(frozen=True)
class Fit:
    graph: str
    judge: str
    settings: dict[str, object]
    node: str  # the dotted path of the decision
    weights: dict[str, float]
    answers: int
    before: Scores
    after: Scores  # cross-validated

    def verdict(self) -> str:
        before, after = self.before, self.after
        return (
            f"Fitted to {self.answers} answers, judged by {self.judge}. On sources left out in "
            f"turn, F1 goes from {before.f1:.2f} to {after.f1:.2f}, and balanced accuracy from "
            f"{before.balanced_accuracy:.2f} to {after.balanced_accuracy:.2f}, with "
            f"{after.clean_unflagged:.0%} of right claims not flagged."
        )

    def graph_file(self, folder: Path) -> str:
        changes: dict[str, Any] = {"weights": self.weights}
        for name in reversed(self.node.split(".")):
            changes = {"nodes": {name: changes}}
        return graph_text(self.graph, folder, self.verdict(), settings=self.settings, **changes)


async def fit_weights(examples: Sequence[Example], graph: str | None, runner: Runner) -> Fit:
    faulty = sum(bool(example.spans) for example in examples)
    if min(faulty, len(examples) - faulty) < FEWEST:
        raise InputError(
            f"These rows have {faulty} faulty and {len(examples) - faulty} clean answers. "
            f"Label at least {FEWEST} of each."
        )
    [variant] = runner.variants([graph or "grounded"], _WHILE_FITTING)
    loaded = origin(variant.graph)
    path, start = next(_weighing(loaded.checked.graph.entries), ("", dict[str, float]()))
    if not start or "doubt" not in variant.settings:
        raise InputError(
            f"{variant.name} has no 'decide' node with 'weights', or no setting 'doubt'. "
            "Calibrate 'grounded', or a graph that extends it."
        )
    examples = [replace(example, draft=example.text) for example in examples]
    drafts = await runner.drafts(examples)
    before = _claims(examples, await runner.run(variant, examples, drafts))
    marked = {"calibrated": True} if "calibrated" in variant.settings else {}
    # With no doubt, a run shows which claims are flagged on other grounds. Its calls are cached.
    settings = "".join(f":{key}={value}" for key, value in (marked | {"doubt": 0}).items())
    [undoubting] = runner.variants([variant.name + settings], _WHILE_FITTING)
    found = _claims(examples, await runner.run(undoubting, examples, drafts))
    sample, prior = _sample(examples, found, list(start)), list(start.values())
    doubt, after = regression.best_cut(sample, regression.held_out_chances(sample, prior))
    weights = regression.fit(sample.signals, sample.wrong, prior)
    own = {key: value for key, value in variant.overrides.items() if key not in _WHILE_FITTING}
    return Fit(
        graph=variant.source,
        judge=loaded.models.get("judge", runner.model).name,
        settings=own | marked | {"doubt": doubt},
        node=path,
        weights={signal: round(float(w), 3) for signal, w in zip(start, weights, strict=True)},
        answers=len(examples),
        before=regression.scores(old := _sample(examples, before, list(start)), old.settled),
        after=after,
    )


def _weighing(entries: list[Entry]) -> Iterator[tuple[str, dict[str, float]]]:
    for entry in entries:
        if weights := getattr(entry.node, "weights", None):
            yield entry.path, weights
        yield from _weighing(entry.children)


def _claims(examples: Sequence[Example], runs: list[Run]) -> list[tuple[int, Claim]]:
    """Each with the position of its answer."""
    found = []
    for n, (example, run) in enumerate(zip(examples, runs, strict=True)):
        result = run.trace and run.trace.result
        if not result or result["status"] != "complete":  # leaving it out could bias the fit
            cause = run.error or "a call was lost."
            raise ModelError(f"{example.place} failed: {cause} Mend that, and run again.")
        found += [(n, claim) for claim in result["claims"] if claim["span"] and "signals" in claim]
    return found


def _sample(
    examples: Sequence[Example], found: list[tuple[int, Claim]], signals: list[str]
) -> Sample:
    wrong = np.array([overlaps(c["span"] or (), examples[n].spans or ()) for n, c in found], bool)
    if wrong.all() or not wrong.any():
        raise InputError("The spans mark all claims or none. Check where they start and end.")
    texts = [str(example.contexts or example.query or example.text) for example in examples]
    return Sample(
        signals=np.array([[claim["signals"][signal] for signal in signals] for _, claim in found]),
        wrong=wrong,
        settled=np.array([flags(claim) for _, claim in found]),
        answer=np.array([n for n, _ in found]),
        faulty=np.array([bool(example.spans) for example in examples]),
        source=np.unique(np.array(texts, object), return_inverse=True)[1],
    )
