"""A report as a picture: scores with their intervals, beside what they cost in right answers."""

from pathlib import Path
from typing import TYPE_CHECKING

from covegraph.errors import InputError
from covegraph.evals.report import HEADLINES, TRADE_OFFS, Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def check(path: Path) -> None:
    """Refuse now what would fail after the eval has run."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Cannot plot to {path}. End the name in .png, .svg or .pdf.")
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise InputError("Plots need matplotlib: pip install '.[plot]'") from None


def save(report: Report, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure(report).savefig(path, dpi=130)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def figure(report: Report) -> "Figure":
    import matplotlib
    from matplotlib.figure import Figure

    panels = [_scores, _trade_off, *([_rarity] if report.summaries[0].by_rarity else [])]
    with matplotlib.rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        drawn = Figure(figsize=(5.5 * len(panels), 4.4), layout="constrained")
        drawn.suptitle(f"{Path(report.data).name}, {len(report.questions)} questions")
        for panel, axes in zip(panels, drawn.subplots(1, len(panels)), strict=True):
            panel(report, axes)
        if report.scoring == "facts":
            drawn.supxlabel(report.notes[0], fontsize="small", wrap=True)
    return drawn


def _scores(report: Report, axes: "Axes") -> None:
    for row, summary in enumerate(report.summaries):
        axes.barh(row, summary.metrics.get(report.headline) or 0, 0.6, color=f"C{row}")
        if interval := summary.intervals.get(report.headline):
            axes.plot(interval, [row, row], color="black", marker="|", linewidth=1)
    axes.set_yticks(range(len(report.summaries)), [each.graph for each in report.summaries])
    axes.invert_yaxis()
    axes.set_xlabel(f"{HEADLINES[report.headline]}, with 95% interval")


def _trade_off(report: Report, axes: "Axes") -> None:
    across, up, *labels = TRADE_OFFS[report.scoring]
    for row, summary in enumerate(report.summaries):
        x, y = summary.metrics.get(across), summary.metrics.get(up)
        if x is not None and y is not None:
            marker = "x" if summary.role == "control" else "o"
            axes.plot(x, y, marker, color=f"C{row}", label=summary.graph)
        kept = [point.right_kept for point in summary.curve]
        axes.plot(kept, [point.precision for point in summary.curve], color=f"C{row}", alpha=0.6)
    axes.set(xlabel=labels[0], ylabel=labels[1], xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize="small")


def _rarity(report: Report, axes: "Axes") -> None:
    for row, summary in enumerate(report.summaries):
        scores = [metrics.get(report.headline) for metrics in summary.by_rarity.values()]
        heights = [float("nan") if score is None else score for score in scores]
        axes.plot(list(summary.by_rarity), heights, "o-", color=f"C{row}")
    axes.set(xlabel="How well known the subject is", ylabel=HEADLINES[report.headline])
