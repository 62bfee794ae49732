import re
from typing import Any, Literal

from covegraph.claims.list_edits import edited_list
from covegraph.claims.passing import OverPassages, Record, records
from covegraph.claims.record import Claim, stays
from covegraph.extend import Flow, Lineage, Step, node_kind
from covegraph.text.edits import replace_passages
from covegraph.text.markup import plain
from covegraph.text.rewording import reworded
from covegraph.text.words import Span, stems, words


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

    def streams(self) -> bool:
        return self.over.isidentifier()

    async def run(self, step: Step) -> dict[str, Any]:
        edits: list[tuple[Span, str]] = []
        claims: list[Claim] = []
        for part in records(step, self.over):
            passage, own = part["passage"], part[self.field] or []
            if part[self.field] is None:  # its branch failed
                text, own = passage if self.unverified == "keep" else "", [_failed(part)]
            elif step.pack.unit == "items" and all(claim.get("span") for claim in own):
                text = edited_list(passage, part["start"], self._lost(own))
            else:
                text = self._sentence(part, own)
                if text and own and edits and not edits[-1][1]:
                    text = _standing_alone(text, own[0].get("statement", ""))
            edits.append(((part["start"], part["start"] + len(passage)), text))
            claims += [_as_made(claim, plain(text)) for claim in own]
        return {"answer": replace_passages(step.variables["draft"], edits), "claims": claims}

    def _lost(self, claims: list[Claim]) -> list[Claim]:
        return [claim for claim in claims if not stays(claim, self.unverified)]

    def _sentence(self, part: Record, claims: list[Claim]) -> str:
        """With no accepted edit, corrections are put in, or the statements that hold remain."""
        text: str = part["passage"]
        lost = self._lost(claims)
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
        return " ".join(_without_repeats(list(filter(None, said))))


def _without_repeats(statements: list[str]) -> list[str]:
    """A model may state a fact, and then a part of it again."""
    said = {statement: set(stems(statement)) for statement in statements}
    return [each for each, own in said.items() if not any(own < other for other in said.values())]


def _as_made(claim: Claim, text: str) -> Claim:
    """A correction that did not make it into the answer is none."""
    return claim if (claim.get("correction") or "") in text else claim | {"correction": None}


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
