from typing import Any, Literal

from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind
from covegraph.text.lists import item_spans
from covegraph.text.sentences import sentence_spans
from covegraph.text.subjects import has_pronoun
from covegraph.text.words import Span

_CONTEXT_CHARS = 300
_NOT_IN_DRAFT = 10**9  # past the end of any draft, so spans counted from here come out as null


@node_kind("split")
class Split(Node):
    """Cut text into records of `passage`, its `start` in the draft, and the passage `before`."""

    text: Expression = "draft"
    """What to cut."""
    by: Literal["sentences", "items", "whole"] | None = None
    """By default prose is cut into sentences, and a list stays whole."""

    def check(self, flow: Flow) -> Lineage:
        if "draft" in flow.scope:
            flow.variable("draft")
        return flow.derived(*flow.fields(), fields=["passage", "start", "before", "index"])

    async def run(self, step: Step) -> list[dict[str, Any]]:
        text, draft = str(step.evaluate(self.text) or ""), step.variables.get("draft", "")
        by = self.by or default_unit(step)
        records, before = [], ""
        for index, (start, end) in enumerate(passage_spans(text, by)):
            passage = text[start:end]
            if text != draft:
                start = draft.find(passage) if draft.count(passage) == 1 else _NOT_IN_DRAFT
            records.append(
                {"passage": passage, "start": start, "before": before, "index": index, "by": by}
            )
            if not (before and has_pronoun(passage)):  # so it names what later pronouns mean
                before = passage[:_CONTEXT_CHARS]
        return records


def default_unit(step: Step) -> str:
    return "whole" if step.pack.unit == "items" else "sentences"


def passage_spans(text: str, by: str) -> list[Span]:
    if by == "whole":
        return [(0, len(text))] if text else []
    return sentence_spans(text) if by == "sentences" else item_spans(text)
