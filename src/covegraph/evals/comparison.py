"""Which of two variants is better, if an eval can tell."""

from dataclasses import dataclass

import numpy as np

from covegraph.evals.metrics import Array, intervals, measure, resampled
from covegraph.evals.report import HEADLINES, TRADE_OFFS, Outcome, Report

_FEWEST = 5  # questions. Resampling fewer says little about the noise


@dataclass(frozen=True)
class Comparison:
    better: str | None  # None where the eval cannot tell
    text: str


class Comparer:
    """Compares the headline metric on the same resamples of the questions that both answered."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self._name = HEADLINES.get(report.headline, report.headline)
        self._known: dict[tuple[str, tuple[int, ...]], tuple[float | None, Array | None]] = {}

    def compare(self, first: str, second: str) -> Comparison:
        pair = {first, second}
        rows = tuple(n for n, q in enumerate(self.report.questions) if pair <= q.outcomes.keys())
        (a, a_samples), (b, b_samples) = (self._score(graph, rows) for graph in (first, second))
        if a is None or b is None or a_samples is None or b_samples is None:
            return self._unscored(first, second) if a is None else self._unscored(second, first)
        if a < b:
            return self.compare(second, first)
        scores = f"{self._name} is {a:.2f} for {first} and {b:.2f} for {second}"
        if len(rows) < _FEWEST:
            return Comparison(None, f"There are too few questions to tell. {scores}.")
        metric = self.report.headline
        low, high = intervals({metric: a_samples - b_samples}).get(metric, (-np.inf, np.inf))
        scores += f", a gap of {low:+.2f} to {high:+.2f} (95% interval)."
        cost = self._cost(first, second)
        if low > 0:
            return Comparison(first, f"{first} is better than {second}. {scores}{cost}")
        return Comparison(None, f"The difference is within noise. {scores}{cost}")

    def _score(self, graph: str, rows: tuple[int, ...]) -> tuple[float | None, Array | None]:
        if not rows:
            return None, None
        if (graph, rows) not in self._known:
            outcomes: list[Outcome] = [self.report.questions[row].outcomes[graph] for row in rows]
            metric = self.report.headline
            self._known[graph, rows] = measure(outcomes).get(metric), resampled(outcomes, metric)
        return self._known[graph, rows]

    def _unscored(self, graph: str, other: str) -> Comparison:
        if self._metric(graph, "abstained") == 1 and self._metric(other, "right"):
            return Comparison(other, f"{other} is better than {graph}, which answered no question.")
        return Comparison(None, f"{graph} has no {self._name}, so there is nothing to compare.")

    def _cost(self, ahead: str, behind: str) -> str:
        """A score is easily raised by saying less."""
        kept, _, name, _ = TRADE_OFFS[self.report.scoring]
        ours, theirs = self._metric(ahead, kept), self._metric(behind, kept)
        if ours is None or theirs is None or round(ours, 2) == round(theirs, 2):
            return ""
        return f" {name}: {ours:.0%} against {theirs:.0%}."

    def _metric(self, graph: str, name: str) -> float | None:
        return next(s.metrics.get(name) for s in self.report.summaries if s.graph == graph)
