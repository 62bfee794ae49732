import re
from typing import Any, Literal

from covegraph.claims.passages import CONTEXT_CHARS, default_unit, passage_spans
from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind
from covegraph.text.marks import LIST_MARKER
from covegraph.text.markup import reading
from covegraph.text.sentences import table_headers

_PRONOUN = re.compile(r"\b(he|she|it|they|him|his|her|its|their|them|this|these)\b", re.IGNORECASE)
_MARGIN = 300  # characters of its line before a sentence, in which a marker may stand
_HEADING = re.compile(r"#+ ")
_MARKER = re.compile(rf"\s*{LIST_MARKER}\s+")
_LABEL = re.compile(r"[:：?？][*_]*$|^\*\*[^*.]+\*\*$")
_NOT_IN_DRAFT = 10**9  # past the end of any draft, so spans counted from here come out as null


@node_kind("split")
class Split(Node):
    """Cut text into records of `passage`, its `start` in the draft, and the passage `before`.

    A table's row also has its `header`, and a list's item the `lead` that it stands under.
    A `label` is a heading, or leads into what follows.
    """

    text: Expression = "draft"
    """What to cut."""
    by: Literal["sentences", "items", "whole"] | None = None
    """By default prose is cut into sentences, and a list stays whole."""
    headings: bool = False
    """Whether headings are passages too."""

    def check(self, flow: Flow) -> Lineage:
        if "draft" in flow.scope:
            flow.variable("draft")
        fields = ["passage", "start", "before", "header", "lead", "label", "index"]
        return flow.derived(*flow.fields(), fields=fields)

    def streams(self) -> bool:
        return self.text == "draft" and self.by in (None, "sentences")

    async def run(self, step: Step) -> list[dict[str, Any]]:
        text, draft = str(step.evaluate(self.text) or ""), step.variables.get("draft", "")
        by = self.by or default_unit(step)
        records, before, lead = [], "", ""
        headers = table_headers(text) if by == "sentences" else {}
        for index, (start, end) in enumerate(passage_spans(text, by, self.headings)):
            passage, header = text[start:end], headers.get(start, "")
            margin = text[max(start - _MARGIN, 0) : start].rpartition("\n")[2]
            is_label = bool(_HEADING.fullmatch(margin) or _LABEL.search(passage))
            is_listed = bool(_MARKER.fullmatch(margin))
            layout = {"header": header, "lead": lead if is_listed else "", "label": is_label}
            if is_label or not (is_listed or margin.strip()):
                lead = reading(passage)[:CONTEXT_CHARS]
            elif not _MARKER.match(margin):  # the paragraph has moved on
                lead = ""
            if text != draft:
                start = draft.find(passage) if draft.count(passage) == 1 else _NOT_IN_DRAFT
            place = {"index": index, "by": by, "headings": self.headings, "start": start}
            records.append({"passage": passage, "before": before, **layout, **place})
            if not header and not (before and _PRONOUN.search(passage)):
                before = reading(passage)[:CONTEXT_CHARS]  # it names what later pronouns mean
        return records
