import re
from collections import defaultdict
from typing import Any, Literal

from covegraph.extend import Flow, Lineage, Step, node_kind
from covegraph.text.edits import replace_passages
from covegraph.text.lists import item_spans, remark_spans, remove_items
from covegraph.text.markup import plain
from covegraph.text.rewording import reworded
from covegraph.text.words import Span, mentions, words

from .claim_record import Claim, require, stays
from .map import Passing, Record, records


class OverPassages(Passing):
    """A kind that takes the passages of a map, each with its decided claims."""

    field: str = "claims"
    """`over` is a map over a `split`. This is the node of its branch that holds the claims."""

    def check(self, flow: Flow) -> Lineage:
        passages = flow.expression(self.over, "over")
        require(flow, passages, "over", "passage", "a 'split'")
        require(flow, flow.field(passages, self.field, "field"), "field", "verdict", "a 'decide'")
        return passages


@node_kind("splice")
class Splice(OverPassages):
    """Make the answer from the draft's own words and the accepted edits, with no model call.

    The value is a record of the `answer`, and all `claims`.
    """

    unverified: Literal["drop", "keep"] = "drop"
    """What happens to a claim that is neither confirmed nor refuted."""

    def check(self, flow: Flow) -> Lineage:
        passages = super().check(flow)
        return flow.derived(passages, flow.variable("draft"), fields=["answer", "claims"])

    async def run(self, step: Step) -> dict[str, Any]:
        edits: list[tuple[Span, str]] = []
        claims: list[Claim] = []
        for part in records(step, self.over):
            passage, own = part["passage"], part[self.field] or []
            if part[self.field] is None:  # its branch failed
                text, own = passage if self.unverified == "keep" else "", [_failed(part)]
            elif step.pack.unit == "items" and all(claim.get("span") for claim in own):
                text = self._list(part, own)
            else:
                text = self._sentence(part, own)
                if text and own and edits and not edits[-1][1]:
                    text = _standing_alone(text, own[0].get("statement", ""))
            edits.append(((part["start"], part["start"] + len(passage)), text))
            # A correction that did not make it into the answer is none.
            claims += [c if (c.get("correction") or "") in text else c | _NONE for c in own]
        return {"answer": replace_passages(step.variables["draft"], edits), "claims": claims}

    def _sentence(self, part: Record, claims: list[Claim]) -> str:
        """With no accepted edit, corrections are put in, or the statements that hold remain."""
        text: str = part["passage"]
        lost = [claim for claim in claims if not stays(claim, self.unverified)]
        if mended := next((claim["mended"] for claim in lost if claim.get("mended")), None):
            return mended
        if all(_corrected(text, claim) for claim in lost):
            for claim in lost:
                text = _corrected(text, claim)
            return text
        if part.get("header"):  # sentences would break the table
            return ""
        kept = [c for c in claims if not c.get("whole") and c.get("statement")]
        said = (c["statement"] if c not in lost else _corrected(c["statement"], c) for c in kept)
        return " ".join(filter(None, said))

    def _list(self, part: Record, claims: list[Claim]) -> str:
        passage, items = part["passage"], item_spans(part["passage"])
        lost: dict[Span, list[Claim]] = defaultdict(list)
        for claim in claims:
            if not stays(claim, self.unverified):
                start, end = (at - part["start"] for at in claim["span"])
                lost[start, end].append(claim)
        if not lost or not items:
            return "" if lost else str(passage)
        names = [passage[start:end] for start, end in items]
        gone = {n for n, span in enumerate(items) if span in lost}
        listed = {name.casefold() for n, name in enumerate(names) if n not in gone}
        replace = {}
        for n in sorted(gone):
            new = lost[items[n]][0].get("correction")
            if new and len(lost[items[n]]) == 1 and new.casefold() not in listed:
                replace[n] = new
                listed.add(new.casefold())
        first = {name: n for n, name in reversed(list(enumerate(names)))}
        repeats = set(range(len(names))) - set(first.values())  # an edited list has none
        doubted, removed = lost.keys() - set(items), [names[n] for n in gone]
        edits = []
        for (start, end), item in remark_spans(passage):
            remark = passage[start:end]
            is_lost = any(a < end and start < b for a, b in doubted)
            if is_lost or (not item and any(mentions(remark, name) for name in removed)):
                edits.append(((start, end), "\ufeff" if item else ""))
        # The items stay as an edit of their own, or a list with no remarks left would be empty.
        trimmed = replace_passages(passage, [((0, 0), "\ufeff"), *edits]) if edits else passage
        return remove_items(
            trimmed.replace("\ufeff", ""), (gone - replace.keys()) | repeats, replace
        )


_NONE = Claim(correction=None)


def _failed(part: Record) -> Claim:
    span = [part["start"], part["start"] + len(part["passage"])]
    note = part.get("note")
    return Claim(claim=part["passage"], span=span, verdict="unverified", reason="failed", note=note)


def _corrected(text: str, claim: Claim) -> str:
    """The text with the claim's correction in place of its value, or "" if that is unclear."""
    value, correction, said = claim.get("value"), claim.get("correction"), plain(text)
    if not (value and correction and said.count(value) == 1):
        return ""
    return reworded(text, said.replace(value, correction))[0]


def _standing_alone(text: str, statement: str) -> str:
    """After a sentence has gone, "She" or "However, he" gives way to the statement's subject."""
    opening = re.match(r"(?:\w+, )?(?:[Hh]e|[Ss]he|[Ii]t|[Tt]hey|His|Her|Its|Their) (\w+)", text)
    if not opening or not (subject := statement.partition(f" {opening[1]}"))[1]:
        return text
    return f"{subject[0]} {text[opening.start(1) :]}" if words(subject[0]) else text
