"""Getting an edit from a model, and telling whether it can be used."""

from functools import reduce
from typing import Literal

from covegraph.claims.judging import YES, Judging, deciding, source_of
from covegraph.claims.record import Claim, failure
from covegraph.claims.replies import NOTHING
from covegraph.errors import ModelError
from covegraph.extend import Step, TemplateName
from covegraph.results import Finding
from covegraph.text.marks import FULL_STOPS
from covegraph.text.markup import plain, reading
from covegraph.text.rewording import confined, reworded
from covegraph.text.sentences import split_paragraph
from covegraph.text.words import NEGATIONS, Span, mentions, overlap, stems

_KEPT = 0.5  # the share of an edit's words that have to be the sentence's own
_SURE_ENOUGH = 0.5  # two unsure answers may refute a claim, but neither takes its place
_NO_OBJECTION = 0.1  # the judge's chance of a conflict
Changes = list[tuple[str, str]]


class Proposing(Judging):
    """A kind that asks for an edit, and puts it to the judge."""

    template: TemplateName
    """Mends a `sentence`, given the `wrong` statements and the `source` that refutes them."""
    unverified: Literal["drop", "keep"] = "drop"
    """What happens to a claim that is neither confirmed nor refuted."""
    correct: bool = True
    """Whether a refuted claim is put right, or only removed."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def sources(self, lost: list[Claim]) -> list[Finding]:
        refuted = [claim for claim in lost if claim["verdict"] == "inconsistent" and self.correct]
        found = (finding for claim in refuted for finding in deciding(claim, "inconsistent"))
        return [finding for finding in found if finding.get("sureness", 1) >= _SURE_ENOUGH]

    async def proposal(
        self, step: Step, text: str, lost: list[Claim], kept: list[Claim]
    ) -> tuple[Finding, Changes]:
        """The edit, and its changes if it is accepted."""

        def said(claim: Claim) -> str:  # a whole sentence would bring its neighbours along
            is_rest = claim.get("whole") and len(lost) + len(kept) > 1
            return clause_of(step, claim) if is_rest else claim["statement"]

        header, source = step.variables.get("header", ""), source_of(self.sources(lost))
        given = {"sentence": plain(text), "wrong": " ".join(map(said, lost)), "source": source}
        try:
            reply = await step.ask(self.template, given, model=self.model)
            wording = reply.text.strip().partition("\n")[0]
            if len(split_paragraph(text)) == 1:  # a model may run on with the rest of its source
                wording = wording[slice(*next(iter(split_paragraph(wording)), (0, 0)))]
            wording = wording.rstrip(FULL_STOPS)  # a sentence keeps its own, or its lack of one
            wording += plain(text).removeprefix(plain(text).rstrip(FULL_STOPS))
            if header and "|" not in wording:  # it wrote the row as it reads, with column names
                _, changes = reworded(reading(text, header), wording)
                wording = reduce(lambda row, change: row.replace(*change, 1), changes, plain(text))
            if kept:
                wording = confined(text, wording, [_span(step, claim) for claim in lost])
            mended, changes = reworded(text, wording)
            finding = Finding(kind="edit", text=mended, calls=[reply.call])
            if reply.finish == "length" or not _is_sound(text, mended, lost, kept):
                return finding, []
            known = "\n".join([*map(said, kept), source]).strip()
            judged = await self.weigh(step, reading(mended, header), known)
        except ModelError as error:
            return failure(step, error), []
        # Where doubtful text is kept, the rest of a refuted claim needs only to be undisputed.
        added = " ".join(new for _, new in changes)
        may_stay = self.unverified == "keep" and mentions(source, added)
        is_accepted = judged["support"] > YES or (may_stay and judged["conflict"] < _NO_OBJECTION)
        finding |= {"support": judged["support"], "conflict": judged["conflict"]}
        finding["calls"] += judged["calls"]
        return finding, changes if is_accepted else []


def _span(step: Step, claim: Claim) -> Span:
    """In the passage."""
    offset = step.variables["start"]
    start, end = claim.get("span") or (offset, offset + len(step.variables["passage"]))
    return start - offset, end - offset


def clause_of(step: Step, claim: Claim) -> str:
    return plain(step.variables["passage"][slice(*_span(step, claim))])


def _is_sound(text: str, mended: str, lost: list[Claim], kept: list[Claim]) -> bool:
    """Whether it is a small change, which leaves what holds and alters all that does not."""
    before, after = stems(plain(text)), stems(plain(mended))
    if NOTHING.fullmatch(mended) or before == after or text.count("|") != mended.count("|"):
        return False
    values = [claim.get("value") or "" for claim in kept]
    if any(mentions(text, value) and not mentions(mended, value) for value in values):
        return False
    doubtful = [claim.get("value") or "" for claim in lost if claim["verdict"] != "inconsistent"]
    if any(mentions(mended, value) for value in doubtful):
        return False
    return overlap(mended, f"{text} {' '.join(NEGATIONS)}") >= _KEPT or len(before) < 3
