"""Takes the sentences of some claims out of a reply."""

from covegraph.results import Claim
from covegraph.text.edits import replace_passages
from covegraph.text.sentences import sentence_spans


def dropped(text: str, draft: str, claims: list[Claim]) -> str | None:
    """`text` is the draft or its revision. None if it is not certain that all are gone from it."""
    sentences = sentence_spans(draft, headings=True)
    lost: set[str] = set()
    for claim in claims:
        start, end = claim["span"] or (0, 0)
        if not (own := {draft[a:b] for a, b in sentences if a < end and start < b}):
            return None
        lost |= own
    said = [(span, text[slice(*span)]) for span in sentence_spans(text, headings=True)]
    if not lost <= {sentence for _, sentence in said}:
        return None
    return replace_passages(text, [(span, "" if each in lost else each) for span, each in said])
