"""The tables of `cove eval` and `cove calibrate`."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from covegraph.cli.display import plain
from covegraph.evals.bound import Candidate
from covegraph.evals.report import HEADLINES, Report, Summary

Column = tuple[str, str, str]  # metric, heading, format

KEPT: list[Column] = [
    ("right", "right", ".2f"),
    ("wrong", "wrong", ".2f"),
    ("right_kept", "right\nkept", ".0%"),
    ("wrong_removed", "wrong\nremoved", ".0%"),
    ("corrected_right", "new\nright", ".2f"),
    ("corrected_wrong", "new\nwrong", ".2f"),
    ("abstained", "abstained", ".0%"),
]
SCORES: dict[str, list[Column]] = {
    "list": [
        ("accuracy_in_list", "accuracy\nin list", ".0%"),
        ("accuracy_alone", "accuracy\nalone", ".0%"),
    ],
    "qa": [("precision", "P", ".2f"), ("recall", "R", ".2f"), ("partial_f1", "partial\nF1", ".2f")],
    "facts": [("factscore_penalised", "length-\npenalised", ".2f"), ("facts", "facts", ".1f")],
    "labels": [
        ("true_standing", "true\nstanding", ".0%"),
        ("false_flagged", "false\nflagged", ".0%"),
        ("agreement", "agreement", ".0%"),
    ],
    "spans": [("precision", "P", ".2f"), ("recall", "R", ".2f")],
}
RANKING: list[Column] = [
    ("balanced_accuracy", "balanced accuracy", ".2f"),
    ("auc_roc", "AUC-ROC", ".2f"),
]
SENTENCES: list[Column] = [
    ("clean_unflagged", "clean,\nnot flagged", ".1%"),
    ("clean_unaltered", "clean,\nnot altered", ".1%"),
    ("wrong_flagged", "wrong,\nflagged", ".1%"),
]
COST: list[Column] = [
    ("calls", "calls", ".1f"),
    ("prompt_tokens", "tokens\nin", ".0f"),
    ("completion_tokens", "tokens\nout", ".0f"),
    ("seconds", "model\nseconds", ".1f"),
    ("wall_seconds", "wall\nseconds", ".1f"),
    ("failed", "failed", ".0f"),
    ("incomplete", "incomplete", ".0f"),
]
ERRORS_SHOWN = 5


def print_report(report: Report) -> None:
    console, summaries = _console(), report.summaries
    console.print(f"{report.data}: {len(report.questions)} questions, model {report.model}")
    headline, name = report.headline, HEADLINES[report.headline]
    columns = [c for c in SCORES[report.scoring] if any(c[0] in s.metrics for s in summaries)]
    scores = _table("graph", f"{name}\n[95%]", "gain on draft\n[95%]", *(c[1] for c in columns))
    for summary in summaries:
        score = _estimate(summary, headline, ".2f")
        gain = summary.gains.get(headline)
        gained = "[{:+.2f}, {:+.2f}]".format(*gain) if gain else ""
        scores.add_row(_name(summary), score, gained, *_cells(summary, columns))
    console.print(scores)
    if report.scoring == "spans":
        console.print(_estimates("answers [95%]", summaries, RANKING))
        console.print(_estimates("sentences [95%]", summaries, SENTENCES))
    elif report.scoring != "labels":
        console.print(_metrics("per question", summaries, KEPT))
    if rarities := list(summaries[0].by_rarity):
        table = _table(f"{name} by rarity", *rarities)
        for summary in summaries:
            found = (summary.by_rarity.get(rarity, {}).get(headline) for rarity in rarities)
            table.add_row(_name(summary), *(_number(value, ".2f") for value in found))
        console.print(table)
    costs = [column for column in COST if any(column[0] in s.metrics for s in summaries)]
    console.print(
        _metrics("cost per question", [s for s in summaries if s.role != "control"], costs)
    )
    for note in report.notes:
        console.print(plain(note), soft_wrap=True)
    errors = report.scores()["errors"]
    for error in errors[:ERRORS_SHOWN]:
        console.print(plain("{graph} failed on {id}: {error}".format(**error)), soft_wrap=True)
    if len(errors) > ERRORS_SHOWN:
        console.print(f"--json lists all {len(errors)} failures.")


def print_candidates(candidates: Sequence[Candidate], chosen: Candidate | None) -> None:
    table = _table("threshold", "questions\nanswered", "right\nitems", "precision", "at least")
    for each in candidates:
        table.add_row(
            f"{each.threshold:.1f}{' (chosen)' if each == chosen else ''}",
            str(each.answered),
            str(each.right),
            _number(each.precision, ".2f"),
            f"{each.bound:.3f}",
        )
    _console().print(table)


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200  # a file has no edge to wrap at
    return console


def _table(first: str, *headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(plain(first), overflow="fold")
    for heading in headings:
        table.add_column(plain(heading), justify="right", no_wrap=True)
    return table


def _metrics(title: str, summaries: Sequence[Summary], columns: list[Column]) -> Table:
    table = _table(title, *(heading for _, heading, _ in columns))
    for summary in summaries:
        table.add_row(_name(summary), *_cells(summary, columns))
    return table


def _estimates(title: str, summaries: Sequence[Summary], columns: list[Column]) -> Table:
    table = _table(title, *(heading for _, heading, _ in columns))
    for summary in summaries:
        cells = (_estimate(summary, metric, style, "\n") for metric, _, style in columns)
        table.add_row(_name(summary), *cells)
    return table


def _estimate(summary: Summary, metric: str, style: str, gap: str = " ") -> str:
    text = _number(summary.metrics.get(metric), style)
    if interval := summary.intervals.get(metric):
        text += f"{gap}[{interval[0]:{style}}, {interval[1]:{style}}]"
    return text


def _cells(summary: Summary, columns: list[Column]) -> list[str]:
    return [_number(summary.metrics.get(metric), style) for metric, _, style in columns]


def _name(summary: Summary) -> Text:
    return plain(summary.graph, "bold" if summary.role == "graph" else "dim")


def _number(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
