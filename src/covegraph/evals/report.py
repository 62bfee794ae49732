"""The record of one eval: each graph's scores, and every answer behind them."""

from typing import Any, Literal

from pydantic import BaseModel

from covegraph.results import Span, notebook_html
from covegraph.runs.trace import Trace

Scoring = Literal["list", "qa", "facts", "labels", "spans"]
Interval = tuple[float, float]  # 95%, from resampling the questions

DRAFT = "draft"  # the name under which the shared draft is scored
HEADLINES = {"precision": "Precision", "f1": "F1", "factscore": "FActScore", "auc_pr": "AUC-PR"}
# For each scoring: the metrics across and up its plot, and their names.
_OF_ITEMS = ("right_kept", "precision", "Right answers kept", "Precision")
TRADE_OFFS = {
    "list": _OF_ITEMS,
    "qa": _OF_ITEMS,
    "facts": ("right_kept", "factscore", "Supported facts kept", "FActScore"),
    "labels": ("true_standing", "false_flagged", "True left standing", "False flagged"),
    "spans": ("clean_unflagged", "wrong_flagged", "Clean not flagged", "Wrong flagged"),
}


class Labelled(BaseModel):
    """A labelled sentence, claim or whole answer, and what a graph made of it."""

    text: str
    true: bool
    confidence: float  # that it is true
    flagged: bool  # refuted, so it is not left standing


class Outcome(BaseModel):
    """What one graph did with one question."""

    answer: str | None = None  # None if the question failed
    right: list[str] = []  # items or facts; for labelled text, the parts judged as labelled
    wrong: list[str] = []
    score: float | None = None  # 0 to 1, comparable between graphs; None with nothing to score
    error: str | None = None
    counts: dict[str, float] = {}  # summed over questions, these give the graph's metrics
    labelled: list[Labelled] = []
    labelled_spans: list[Span] | None = None  # in labelled text: what people marked as wrong
    flagged_spans: list[Span] | None = None  # and what the graph did
    trace: Trace | None = None  # None for a control, and for a draft that came with the row


class Question(BaseModel):
    id: str
    query: str
    gold: list[str] = []
    rarity: str | None = None
    outcomes: dict[str, Outcome]  # by `Summary.graph`


class Point(BaseModel):
    """What is left of the drafts at one confidence threshold."""

    threshold: float
    precision: float
    right_kept: float


class Summary(BaseModel):
    graph: str  # as given, with its settings
    role: Literal["draft", "graph", "control"] = "graph"
    metrics: dict[str, float | None]  # docs/evals.md defines them; None where one is 0/0
    intervals: dict[str, Interval] = {}
    gains: dict[str, Interval] = {}  # this graph minus the draft, on the same resamples
    by_rarity: dict[str, dict[str, float | None]] = {}
    curve: list[Point] = []


class Report(BaseModel):
    format: Literal["covegraph.eval"] = "covegraph.eval"
    version: Literal[1, 2, 3] = 3  # 2 added the scoring `spans`; 3 holds runs of version 2
    created: str  # ISO 8601
    data: str
    model: str
    scoring: Scoring
    headline: str  # the metric to rank graphs by
    notes: list[str] = []  # to be shown with the scores, such as the judge's agreement
    summaries: list[Summary]  # the draft's comes first
    questions: list[Question]

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def scores(self) -> dict[str, Any]:
        """The scores without the answers, as `cove eval --json` prints them."""

        def flat(role: str) -> list[dict[str, Any]]:
            return [
                {
                    "graph": summary.graph,
                    **summary.metrics,
                    **summary.model_dump(include={"intervals", "gains", "by_rarity", "curve"}),
                }
                for summary in self.summaries
                if summary.role == role
            ]

        return {
            **self.model_dump(include={"data", "model", "scoring", "notes"}),
            "questions": len(self.questions),
            "results": flat("graph"),
            "draft": next(iter(flat("draft")), None),
            "controls": flat("control"),
            "errors": [
                {"id": question.id, "graph": graph, "error": outcome.error}
                for question in self.questions
                for graph, outcome in question.outcomes.items()
                if outcome.error
            ],
        }
