"""The data that the page's script reads: a list of records, which name each other by position."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from itertools import permutations
from typing import Any, cast

from covegraph.evals.comparison import Comparer
from covegraph.evals.report import TRADE_OFFS, Outcome, Report
from covegraph.results import NOTHING_CONFIRMED, Result
from covegraph.runs.packing import Shared
from covegraph.runs.trace import CANCELLED, Call, Trace, split_prompt
from covegraph.runs.verdicts import LABELS, STANDINGS, label_of, standing
from covegraph.viewer.activity import activity, cut_off
from covegraph.viewer.batch import Batch, Row
from covegraph.viewer.changes import merged
from covegraph.viewer.drawing import svg
from covegraph.viewer.explanation import Explainer
from covegraph.viewer.index import Index
from covegraph.viewer.markdown import markdown_tree
from covegraph.viewer.route import route

Viewable = Trace | Report | Batch | Index | Mapping[str, Any]  # the last is a result
Data = dict[str, Any]


def payload(record: Viewable) -> Data:
    """The record that the page opens on comes last."""
    packer = Packer()
    packer.add(record)
    names = {"labels": LABELS, "standings": STANDINGS, "nothing": NOTHING_CONFIRMED}
    return {"records": packer.records, "shared": packer.shared.values, **names}


class Packer:
    def __init__(self) -> None:
        self.records: list[Data] = []
        self.shared = Shared()  # what repeats between calls and runs
        self._drawings: dict[str, int] = {}

    def add(self, record: Viewable | Row) -> int:
        match record:
            case Trace():
                data = self._trace(record)
            case Report():
                data = self._report(record)
            case Batch():
                data = self._batch(record)
            case Row():
                data = self._row(record)
            case Index():
                data = self._index(record)
            case _:
                data = _result(cast(Result, record), []) | {"eyebrow": "Result"}
        self.records.append(data)
        return len(self.records) - 1

    def _trace(self, trace: Trace) -> Data:
        calls = sorted(trace.calls, key=lambda call: call.start)
        cut = set(map(id, cut_off(trace)))
        plain = "created graph model settings query file error problems visits seconds"
        return {
            "draft": trace.draft and markdown_tree(trace.draft),
            **_result(trace.result, calls),
            **trace.model_dump(mode="json", include=set(plain.split())),
            **asdict(route(trace)),
            "activity": activity(trace),
            "drawing": self._drawing(trace),
            "sources": self.shared.add(trace.sources),
            "templates": self.shared.add(trace.templates),
            "calls": [self._call(call, id(call) in cut) for call in calls],
        }

    def _drawing(self, trace: Trace) -> int:
        outline = trace.model_dump_json(include={"outline"})
        if outline not in self._drawings:
            self._drawings[outline] = self.shared.add(svg(trace.outline, for_run=True))
        return self._drawings[outline]

    def _call(self, call: Call, is_cut: bool) -> Data:
        prefix, own = split_prompt(call.prompt, call.prefix_chars)
        return {
            **call.model_dump(exclude={"id", "prompt", "prefix_chars"}, exclude_none=True),
            **{name: round(getattr(call, name), 4) for name in ("start", "end", "seconds")},
            **({"cut": True} if is_cut else {}),
            **({"cancelled": True} if call.error == CANCELLED else {}),
            "prefix": self.shared.add(prefix),
            "input": own,
        }

    def _report(self, report: Report) -> Data:
        graphs, comparer = [summary.graph for summary in report.summaries], Comparer(report)
        comparisons: dict[str, Data] = {graph: {} for graph in graphs}
        for first, second in permutations(graphs, 2):
            comparisons[first][second] = asdict(comparer.compare(first, second))
        questions = [
            question.model_dump(exclude={"outcomes"})
            | {"outcomes": {name: self._outcome(each) for name, each in question.outcomes.items()}}
            for question in report.questions
        ]
        return report.model_dump(exclude={"questions"}) | {
            "kind": "eval",
            "axes": TRADE_OFFS[report.scoring],
            "comparisons": comparisons,
            "questions": questions,
        }

    def _outcome(self, outcome: Outcome) -> Data:
        return outcome.model_dump(exclude={"trace", "counts", "labelled"}, exclude_none=True) | {
            "answer": outcome.answer and markdown_tree(outcome.answer),
            "empty": outcome.answer == NOTHING_CONFIRMED,
            "incomplete": bool(outcome.counts.get("incomplete")),
            "run": outcome.trace and self.add(outcome.trace),
        }

    def _batch(self, batch: Batch) -> Data:
        rows = [self.add(row) for row in batch.rows]
        return {"kind": "batch", "name": batch.name, "standings": batch.standings, "rows": rows}

    def _row(self, row: Row) -> Data:
        return _result(row.result, []) | {
            **{
                part: str(row.stamp.get(part, "")).rpartition("#")[0] for part in ("graph", "model")
            },
            "eyebrow": f"Row {row.stamp['row']:,}",
            "query": row.question(),
            "error": row.error,
            "preview": row.result["draft"][:300] if row.result else row.error,
        }

    def _index(self, index: Index) -> Data:
        rows = [
            entry.described() | {"path": None, "record": record and self.add(record)}
            for entry, record in index.entries
        ]
        return {"kind": "index", "search": index.search, "rows": rows}


def _result(result: Result | None, calls: list[Call]) -> Data:
    data: Data = {"kind": "run", "standing": standing(result), "claims": [], "unchecked": []}
    if not result:
        return data
    draft, answer = result["draft"], result["answer"]
    explainer, is_empty = Explainer(result, calls), answer == NOTHING_CONFIRMED
    data |= {key: result.get(key) for key in ("task", "status", "usage", "unchecked", "score")}
    data |= {
        "claims": list(map(explainer.claim, result["claims"])),
        "verdicts": Counter(map(label_of, result["claims"])),
        "draft": markdown_tree(draft),
        "empty": is_empty,
        "caveat": explainer.caveat(),
    }
    if answer != draft and not is_empty:
        both, spans = merged(draft, answer)
        data |= {"answer": markdown_tree(answer), "diff": markdown_tree(both), "changes": spans}
    return data
