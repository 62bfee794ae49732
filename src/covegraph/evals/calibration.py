"""`calibrate`: the confidence threshold at which a graph reaches a precision on your questions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from covegraph.errors import InputError, ModelError
from covegraph.evals.answers import Gold
from covegraph.evals.bound import THRESHOLDS, Candidate, candidate, choose, questions_needed
from covegraph.evals.calibrated_file import graph_text
from covegraph.evals.data import Example, choose_scoring, read_examples
from covegraph.evals.report import Scoring
from covegraph.evals.runner import Run, Runner


@dataclass(frozen=True)
class Calibration:
    graph: str
    model: str
    settings: dict[str, object]  # those that the bound depends on, but for the threshold
    precision: float
    delta: float
    questions: int
    candidates: list[Candidate]
    chosen: Candidate | None

    def verdict(self) -> str:
        if self.chosen:
            return (
                f"With {1 - self.delta:.0%} confidence, at threshold {self.chosen.threshold} the "
                f"answers of {self.model} average a precision of at least {self.precision:g}, "
                f"on questions like the {self.questions} measured."
            )
        best = max(self.candidates, key=lambda each: (each.bound, each.precision or 0))
        refusal = (
            f"These {self.questions} questions cannot support precision {self.precision:g}. "
            f"The most they support is {int(best.bound * 100) / 100:.2f}."
        )
        if not best.precision or best.precision <= self.precision:
            return f"{refusal} Lower the target, give evidence, or use a stronger verifier."
        answered = questions_needed(best.precision, self.precision, self.delta)
        needed = -(-answered * self.questions // best.answered)
        return f"{refusal} Lower the target, or label about {needed:,} questions in all."

    def graph_file(self, folder: Path) -> str:
        """The YAML of the calibrated graph, for a file in that folder."""
        assert self.chosen
        settings = {**self.settings, "threshold": self.chosen.threshold}
        return graph_text(self.graph, folder, self.verdict(), settings=settings)


async def calibrate(
    data: str | Path,
    precision: float,
    delta: float = 0.1,
    graph: str | None = None,
    runner: Runner | None = None,
    *,
    scoring: Scoring | None = None,
    offset: int = 0,
    limit: int | None = None,
    columns: Mapping[str, str] | None = None,
) -> Calibration:
    """The arguments are the options of `cove calibrate`; `runner` holds those about models."""
    runner = runner or Runner()
    examples = read_examples(str(data), None, offset, limit, columns)
    graph = graph or runner.graph_for(examples)
    scoring = choose_scoring(examples, scoring)
    if scoring not in ("list", "qa"):
        raise InputError(
            f"--precision needs gold answers. Give {data} an 'answers' field, "
            "or leave --precision out to fit weights to its 'spans'."
        )
    [variant] = runner.variants([graph], {"correct": False})
    if "threshold" not in variant.settings:
        raise InputError(f"{graph} has no 'threshold' setting. Calibrate 'gated' or 'grounded'.")
    if "threshold" in variant.overrides:
        raise InputError("Calibration chooses the threshold. Leave it out.")

    # The graph runs at every threshold, so that the bound is on the answers that it really
    # gives. Only the first run costs model time, as long as there is a cache.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cached = runner if runner.cache else replace(runner, cache=Path(folder, "replies.sqlite"))
        drafts, found = await cached.drafts(examples), []
        for threshold in THRESHOLDS:
            [trial] = cached.variants([f"{graph}:threshold={threshold}"], variant.overrides)
            runs = await cached.run(trial, examples, drafts)
            kept = [_kept(e, run, scoring) for e, run in zip(examples, runs, strict=True)]
            found.append(candidate(threshold, kept, delta))
    return Calibration(
        graph=variant.source,
        model=(runner.verifier or runner.model).name,
        settings=dict(variant.overrides),
        precision=precision,
        delta=delta,
        questions=len(examples),
        candidates=found,
        chosen=choose(found, precision),
    )


def _kept(example: Example, run: Run, scoring: Scoring) -> list[bool]:
    if not run.trace or not run.trace.result:
        # Leaving a question out could bias the bound.
        raise ModelError(f"{example.place} failed: {run.error} Mend that, and run again.")
    gold = Gold(example.gold, scoring)
    return [item in gold for item in gold.items(run.trace.result["answer"])]
