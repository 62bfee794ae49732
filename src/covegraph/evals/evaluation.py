"""`evaluate`: from a file of questions and some graphs to a report."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from covegraph.errors import InputError
from covegraph.evals import controls as control
from covegraph.evals.data import choose_scoring, read_examples
from covegraph.evals.judge import Judge
from covegraph.evals.labels import word_overlap
from covegraph.evals.metrics import summarize
from covegraph.evals.report import DRAFT, Report, Scoring
from covegraph.evals.runner import Runner, Variant
from covegraph.evals.scoreboard import Scoreboard
from covegraph.evals.scorers import FactScorer, GoldScorer, LabelScorer, Scorer, SpanScorer
from covegraph.evals.spans import flag_everything
from covegraph.runtime.loaded import origin

SECONDS = (
    "Model seconds add up the server's time for each call, the draft's included. A cached call "
    "counts what it first took. Calls overlap, so the wall time is less."
)
OVERLAP = "word overlap"
EVERYTHING = "flag everything"


async def evaluate(
    data: str | Path,
    graphs: Sequence[str] = (),
    runner: Runner | None = None,
    *,
    scoring: Scoring | None = None,
    judge: Any = None,
    references: Path | None = None,
    offset: int = 0,
    limit: int | None = None,
    controls: bool = False,
    columns: Mapping[str, str] | None = None,
) -> Report:
    """Runs each graph on each question, and scores it against the shared draft.

    The arguments are the options of `cove eval`; `runner` holds those about models.
    """
    runner = replace(runner or Runner(), without=data)
    examples = read_examples(str(data), references, offset, limit, columns)
    graphs = graphs or [runner.graph_for(examples)]
    scoring = choose_scoring(examples, scoring)
    labelled = scoring in ("labels", "spans")
    if judge is not None and scoring != "facts":  # there it scores, and must not check as well
        runner = replace(runner, judge=judge)
    if DRAFT in graphs:
        raise InputError(f"'{DRAFT}' names the shared draft's scores. Write './{DRAFT}.yaml'.")
    scorer: Scorer
    if labelled:
        scorer = LabelScorer() if scoring == "labels" else SpanScorer()
        examples = [replace(example, draft=example.text) for example in examples]
        variants = _reviewers(runner, graphs)
    else:
        scorer = FactScorer(Judge(runner, judge)) if scoring == "facts" else GoldScorer(scoring)
        variants = runner.variants(graphs)

    board = Scoreboard(runner, scorer, examples)
    drafts = await runner.drafts(examples)
    await board.add_drafts(drafts)
    waited: dict[str, float] = {}
    for variant in variants:
        began = time.perf_counter()
        runs = await runner.run(variant, examples, drafts)
        waited[variant.name] = time.perf_counter() - began
        await board.add_runs(variant, runs)
    editors = [v.name for v in variants if not v.own_draft and v.name != "baseline"]
    if scoring == "labels" and all(example.reference for example in examples):
        board.add(OVERLAP, enumerate(map(word_overlap, examples)))
    if scoring == "spans":
        flagged = (flag_everything(e.text or "", e.spans or ()) for e in examples)
        board.add(EVERYTHING, enumerate(flagged))
    if controls and not labelled:
        await board.add_controls(editors)

    summaries = [summarize(name, board.questions) for name in board.names]
    for summary in summaries:
        if summary.graph not in graphs:
            summary.role = "draft" if summary.graph == DRAFT else "control"
        elif isinstance(scorer, GoldScorer):
            summary.curve = control.confidence_curve(summary.graph, board.questions, scoring)
        elif scoring == "spans":
            summary.metrics["wall_seconds"] = waited[summary.graph] / len(examples)
        summary.curve = board.curves.get(summary.graph, summary.curve)
    referenced = not runner.evidence and not all(example.contexts for example in examples)
    if scoring == "facts" and referenced and any(v.retrieves for v in variants):
        board.notes.append("A graph that retrieves was given the judge's own reference.")
    blind = [v.name for v in variants if not origin(v.graph).checked.retrieves]
    if blind and any(example.contexts for example in examples):
        board.notes.append(f"The rows' contexts were not read by {', '.join(blind)}.")
    models = [model.name for model in (runner.model, runner.verifier) if model]
    if labelled:  # nothing is drafted, so only the models that checked are named
        traces = [o.trace for q in board.questions for o in q.outcomes.values() if o.trace]
        models = list(dict.fromkeys(call.model for t in traces for call in t.calls)) or models
    return Report(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        data=str(data),
        model=", ".join(models),
        scoring=scoring,
        headline=scorer.headline,
        notes=[*scorer.notes, *board.notes, SECONDS],
        summaries=summaries,
        questions=board.questions,
    )


def _reviewers(runner: Runner, graphs: Sequence[str]) -> list[Variant]:
    """Graphs for labelled text. Running `factscore` on it measures the judge."""
    variants = runner.variants(graphs, {"unverified": "keep"})
    for variant in variants:
        if variant.own_draft:
            raise InputError(f"{variant.name} writes its own text, so it checks none. Remove it.")
    return variants
