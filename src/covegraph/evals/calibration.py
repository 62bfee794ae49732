"""`calibrate`: the confidence threshold at which a graph reaches a precision on your questions."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from covegraph import files
from covegraph.errors import InputError, ModelError
from covegraph.evals.answers import Gold
from covegraph.evals.bound import THRESHOLDS, Candidate, candidate, choose, questions_needed
from covegraph.evals.data import Example, choose_scoring, read_examples
from covegraph.evals.report import Scoring
from covegraph.evals.runner import Run, Runner, split_name
from covegraph.spec.locate import builtin_graphs, find_graph

HEADER = "# Written by `cove calibrate`, which may replace it."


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
        parent = self.graph
        if parent not in builtin_graphs():
            parent = f"./{Path(os.path.relpath(find_graph(parent), folder)).as_posix()}"
        settings = {**self.settings, "threshold": self.chosen.threshold}
        fields = {"version": 1, "description": self.verdict(), "extends": parent}
        lines = [HEADER, *(f"{key}: {json.dumps(value)}" for key, value in fields.items())]
        lines += ["settings:", *(f"  {key}: {json.dumps(v)}" for key, v in settings.items())]
        return "\n".join(lines) + "\n"


def check_replaceable(out: Path, graph: str | None) -> None:
    """Refuses a place where the graph file would be useless or would destroy someone's work."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--graph would not read {out}. End its name in .yaml.")
    if out.exists() and not files.read_text(out).startswith(HEADER):
        raise InputError(f"{out} exists, and calibration did not write it. Give another --out.")
    if out.exists() and graph and find_graph(split_name(graph)[0]).samefile(out):
        raise InputError(f"{out} cannot extend itself. Give another --out.")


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
) -> Calibration:
    """The arguments are the options of `cove calibrate`; `runner` holds those about models."""
    runner = runner or Runner()
    graph = graph or runner.default_graph
    examples = read_examples(str(data), None, offset, limit)
    scoring = choose_scoring(examples, scoring)
    if scoring not in ("list", "qa"):
        raise InputError(f"Calibration needs gold answers. Give {data} an 'answers' field.")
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
