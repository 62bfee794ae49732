import asyncio
from functools import reduce
from typing import Literal

from covegraph.errors import ModelError
from covegraph.extend import Flow, Lineage, Step, TemplateName, node_kind
from covegraph.results import Finding
from covegraph.text.lists import list_items
from covegraph.text.markup import plain, reading
from covegraph.text.rewording import confined, reworded
from covegraph.text.sentences import split_paragraph
from covegraph.text.words import NEGATIONS, Span, mentions, overlap, stems

from .claim_record import Claim, failure, gained, stays
from .decide import deciding
from .judging import YES, Judging, source_of, stands_alone
from .parse_replies import NOTHING

_KEPT = 0.5  # the share of an edit's words that have to be the sentence's own
_SURE_ENOUGH = 0.5  # two unsure answers may refute a claim, but neither takes its place
_STOPS = ".。"  # a sentence keeps its own, or its lack of one
_NO_OBJECTION = 0.1  # the judge's chance of a conflict

Changes = list[tuple[str, str]]


@node_kind("edit")
class Edit(Judging):
    """Propose the least change that mends the passage. It is used only if the judge accepts it."""

    template: TemplateName
    """Mends a `sentence`, given the `wrong` statements and the `source` that refutes them."""
    unverified: Literal["drop", "keep"] = "drop"
    """What happens to a claim that is neither confirmed nor refuted."""
    correct: bool = True
    """Whether a refuted claim is put right, or only removed."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    needs = "verdict", "a 'decide' node"
    adds = ("correction", "mended")

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        for name in {"passage", "start"} | {"header"} & set(flow.scope):
            flow.variable(name)
        given = dict.fromkeys(["sentence", "wrong", "source"], flow.derived(claims))
        return [*super().reads(flow, claims), flow.template(self.template, given=given)]

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        if step.pack.unit == "items":
            return list(await asyncio.gather(*(self._item(step, claim) for claim in claims)))
        return await self._sentence(step, claims)

    async def _item(self, step: Step, claim: Claim) -> Claim:
        """Only an item that is itself the answer has a correction. Born elsewhere, it just goes."""
        item = claim.get("item")
        if not (item and claim.get("value") == item and self._sources([claim])):
            return claim
        before, _, after = claim["statement"].partition(item)
        [source, *_] = self._sources([claim])
        if source["kind"] == "answer" and not stands_alone(source):  # it needs no editor
            [new, *_] = list_items(source["text"]) or [source["text"]]
            try:
                judged = await self.weigh(step, before + new + after, source_of([source]))
            except ModelError as error:
                return gained(claim, failure(step, error))
            finding = judged | Finding(kind="edit", text=before + new + after)
            fits = judged["support"] > YES
        else:
            finding, changes = await self._proposal(step, claim["statement"], [claim], [])
            new = finding["text"].removeprefix(before).rstrip(".").removesuffix(after.rstrip("."))
            fits = bool(changes) and (before + new + after).rstrip(".") == finding["text"].rstrip(
                "."
            )
        return gained(claim, finding) | {"correction": new if fits else None}

    async def _sentence(self, step: Step, claims: list[Claim]) -> list[Claim]:
        lost = [claim for claim in claims if not stays(claim, self.unverified)]
        kept = [claim for claim in claims if stays(claim, self.unverified)]
        if not lost or not (kept or self._sources(lost)):
            return claims
        finding, changes = await self._proposal(step, step.variables["passage"], lost, kept)

        def edited(claim: Claim) -> Claim:
            if not changes:
                return gained(claim, finding)
            own = f"{claim.get('value') or ''} {_clause(step, claim)}"
            ranked = sorted(changes, key=lambda change: -overlap(change[0], own))
            correction = next((new for _, new in ranked if stems(new)), None)
            correction = correction if self._sources([claim]) else None
            return gained(claim, finding) | {"mended": finding["text"], "correction": correction}

        return [claim if stays(claim, self.unverified) else edited(claim) for claim in claims]

    def _sources(self, lost: list[Claim]) -> list[Finding]:
        refuted = [claim for claim in lost if claim["verdict"] == "inconsistent" and self.correct]
        found = (finding for claim in refuted for finding in deciding(claim, "inconsistent"))
        return [finding for finding in found if finding.get("sureness", 1) >= _SURE_ENOUGH]

    async def _proposal(
        self, step: Step, text: str, lost: list[Claim], kept: list[Claim]
    ) -> tuple[Finding, Changes]:
        """The edit, and its changes if it is accepted."""

        def said(claim: Claim) -> str:  # a whole sentence would bring its neighbours along
            is_rest = claim.get("whole") and len(lost) + len(kept) > 1
            return _clause(step, claim) if is_rest else claim["statement"]

        header, source = step.variables.get("header", ""), source_of(self._sources(lost))
        given = {"sentence": plain(text), "wrong": " ".join(map(said, lost)), "source": source}
        try:
            reply = await step.ask(self.template, given, model=self.model)
            wording = reply.text.strip().partition("\n")[0]
            if len(split_paragraph(text)) == 1:  # a model may run on with the rest of its source
                wording = wording[slice(*next(iter(split_paragraph(wording)), (0, 0)))]
            wording = wording.rstrip(_STOPS)
            wording += plain(text).removeprefix(plain(text).rstrip(_STOPS))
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


def _clause(step: Step, claim: Claim) -> str:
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
