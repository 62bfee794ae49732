"""`evaluate`: from a file of questions and some graphs to a report."""

from collections.abc import Sequence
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
from covegraph.evals.scorers import FactScorer, GoldScorer, LabelScorer, Scorer

SECONDS = (
    "Model seconds add up the server's time for each call, the draft's included. A cached call "
    "counts what it first took. Calls overlap, so the wall time is less."
)
OVERLAP = "word overlap"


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
) -> Report:
    """Runs each graph on each question, and scores it against the shared draft.

    The arguments are the options of `cove eval`; `runner` holds those about models.
    """
    runner = runner or Runner()
    graphs = graphs or [runner.default_graph]
    examples = read_examples(str(data), references, offset, limit)
    scoring = choose_scoring(examples, scoring)
    if judge is not None and scoring != "facts":  # there it scores, and must not check as well
        runner = replace(runner, judge=judge)
    if DRAFT in graphs:
        raise InputError(f"'{DRAFT}' names the shared draft's scores. Write './{DRAFT}.yaml'.")
    scorer: Scorer
    if scoring == "labels":
        scorer, examples = LabelScorer(), [replace(e, draft=e.text) for e in examples]
        variants = _reviewers(runner, graphs)
    else:
        scorer = FactScorer(Judge(runner, judge)) if scoring == "facts" else GoldScorer(scoring)
        variants = runner.variants(graphs)

    board = Scoreboard(runner, scorer, examples)
    drafts = await runner.drafts(examples)
    await board.add_drafts(drafts)
    for variant in variants:
        await board.add_runs(variant, await runner.run(variant, examples, drafts))
    editors = [v.name for v in variants if not v.own_draft and v.name != "baseline"]
    if scoring == "labels" and all(example.reference for example in examples):
        board.add(OVERLAP, enumerate(map(word_overlap, examples)))
    if controls and scoring != "labels":
        await board.add_controls(editors)

    summaries = [summarize(name, board.questions) for name in board.names]
    for summary in summaries:
        if summary.graph not in graphs:
            summary.role = "draft" if summary.graph == DRAFT else "control"
        elif isinstance(scorer, GoldScorer):
            summary.curve = control.confidence_curve(summary.graph, board.questions, scoring)
        summary.curve = board.curves.get(summary.graph, summary.curve)
    if scoring == "facts" and not runner.evidence and any(v.retrieves for v in variants):
        board.notes.append("A graph that retrieves was given the judge's own reference.")
    models = [model.name for model in (runner.model, runner.verifier) if model]
    if scoring == "labels":  # nothing is drafted, so only the models that checked are named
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
