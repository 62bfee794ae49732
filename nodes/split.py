from typing import Any, Literal

from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind
from covegraph.text.lists import item_spans
from covegraph.text.sentences import sentence_spans

_CONTEXT_CHARS = 300


@node_kind("split")
class Split(Node):
    """Cut text into passages: records of `passage`, its `start`, and the sentence `before` it."""

    text: Expression = "draft"
    """What to cut."""
    by: Literal["sentences", "items", "whole"] | None = None
    """By default prose is cut into sentences, and a list stays whole."""

    def check(self, flow: Flow) -> Lineage:
        return flow.derived(*flow.fields(), fields=["passage", "start", "before"])

    async def run(self, step: Step) -> list[dict[str, Any]]:
        text = step.evaluate(self.text)
        match self.by or ("whole" if step.pack.unit == "items" else "sentences"):
            case "sentences":
                spans = sentence_spans(text)
            case "items":
                spans = item_spans(text)
            case _:
                spans = [(0, len(text))]
        passages = [text[start:end] for start, end in spans]
        return [
            {"passage": passage, "start": start, "before": before[:_CONTEXT_CHARS]}
            for passage, (start, _), before in zip(passages, spans, ["", *passages], strict=False)
        ]
