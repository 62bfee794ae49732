"""The data that the page's script reads. What repeats between calls and runs is stored once."""

import re
from dataclasses import asdict
from typing import Any

from covegraph.evals.report import Report
from covegraph.runs.trace import Call, Trace
from covegraph.viewer.changes import changes
from covegraph.viewer.drawing import svg
from covegraph.viewer.route import route

PARAGRAPH_END = re.compile(r"(?<=\n\n)(?=[^\n])")


def payload(record: Trace | Report) -> dict[str, Any]:
    packer = Packer()
    if isinstance(record, Trace):
        content = {"run": packer.run(record)}
    else:
        content = {"eval": packer.report(record)}
    return {**content, "parts": list(packer.parts), "drawings": packer.drawings}


class Packer:
    def __init__(self) -> None:
        # Prompts are lists of these: a chat turn, or a paragraph of raw text with no role.
        self.parts: dict[tuple[str | None, str], int] = {}
        self.drawings: list[str] = []
        self._outlines: dict[str, int] = {}

    def report(self, report: Report) -> dict[str, Any]:
        bulky = {"outcomes": {"__all__": {"trace", "counts", "labelled"}}}
        data = report.model_dump(exclude={"questions": {"__all__": bulky}})
        for question, packed in zip(report.questions, data["questions"], strict=True):
            for graph, outcome in question.outcomes.items():
                packed["outcomes"][graph]["run"] = outcome.trace and self.run(outcome.trace)
        return data

    def run(self, trace: Trace) -> dict[str, Any]:
        result = trace.result
        return {
            **trace.model_dump(mode="json", exclude={"outline", "calls"}),
            **asdict(route(trace)),
            "drawing": self._drawing(trace),
            "changes": changes(result["draft"], result["answer"]) if result else [],
            "calls": [self._call(call) for call in sorted(trace.calls, key=lambda c: c.start)],
        }

    def _drawing(self, trace: Trace) -> int:
        outline = trace.model_dump_json(include={"outline"})
        if outline not in self._outlines:
            self._outlines[outline] = len(self.drawings)
            self.drawings.append(svg(trace.outline))
        return self._outlines[outline]

    def _call(self, call: Call) -> dict[str, Any]:
        parts: list[tuple[str | None, str]]
        if isinstance(call.prompt, str):
            parts = [(None, paragraph) for paragraph in PARAGRAPH_END.split(call.prompt)]
        else:
            parts = [(turn["role"], turn["content"]) for turn in call.prompt]
        return {
            **call.model_dump(exclude={"prompt"}, exclude_none=True),
            **{name: round(getattr(call, name), 4) for name in ("start", "end", "seconds")},
            "prompt": [self.parts.setdefault(part, len(self.parts)) for part in parts],
        }
