"""A list without the items and remarks that did not hold."""

from collections import defaultdict

from covegraph.claims.record import Claim
from covegraph.text.edits import replace_passages
from covegraph.text.lists import item_spans, remark_spans, remove_items
from covegraph.text.words import Span, mentions

_NOTHING = "\ufeff"  # an edit that removes text, and leaves the layout around it alone


def edited_list(text: str, offset: int, lost: list[Claim]) -> str:
    """`offset` is where the list starts in the draft."""
    items = item_spans(text)
    if not lost or not items:
        return "" if lost else text
    by_span: dict[Span, list[Claim]] = defaultdict(list)
    for claim in lost:
        by_span[claim["span"][0] - offset, claim["span"][1] - offset].append(claim)
    names = [text[start:end] for start, end in items]
    gone = [n for n, span in enumerate(items) if span in by_span]
    listed = {
        name.casefold() for name, span in zip(names, items, strict=True) if span not in by_span
    }
    corrections = {}
    for n in gone:
        claim, *other_failures = by_span[items[n]]
        if (new := claim.get("correction")) and not other_failures and new.casefold() not in listed:
            corrections[n] = new
            listed.add(new.casefold())
    first = {name: n for n, name in reversed(list(enumerate(names)))}
    repeats = set(range(len(names))) - set(first.values())  # an edited list has none
    text = _without_remarks(text, by_span.keys() - set(items), [names[n] for n in gone])
    return remove_items(text, (set(gone) - corrections.keys()) | repeats, corrections)


def _without_remarks(text: str, doubted: set[Span], removed: list[str]) -> str:
    """A remark goes if a claim in it did not hold, or if it speaks of an item that goes."""
    edits = []
    for (start, end), item in remark_spans(text):
        is_stale = not item and any(mentions(text[start:end], name) for name in removed)
        if is_stale or any(first < end and start < last for first, last in doubted):
            edits.append(((start, end), _NOTHING if item else ""))
    # With no edit but removals, nothing would count as left of the text.
    return replace_passages(text, [((0, 0), _NOTHING), *edits]).replace(_NOTHING, "")
