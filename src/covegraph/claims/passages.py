"""Where a text is cut into passages, so that `split` and `join` agree."""

from covegraph.extend import Step
from covegraph.text.lists import item_spans
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import Span

CONTEXT_CHARS = 300  # of the text before a passage, which goes along with it


def default_unit(step: Step) -> str:
    return "whole" if step.pack.unit == "items" else "sentences"


def passage_spans(text: str, by: str, headings: bool) -> list[Span]:
    if by == "whole":
        return [(0, len(text))] if text else []
    return sentence_spans(text, headings) if by == "sentences" else item_spans(text)
