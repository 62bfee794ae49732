import asyncio

from covegraph.claims.judging import YES, source_of, stands_alone
from covegraph.claims.proposing import (
    Proposing,
    clause_of,
)
from covegraph.claims.record import Claim, failure, gained, stays
from covegraph.errors import ModelError
from covegraph.extend import Flow, Lineage, Step, node_kind
from covegraph.results import Finding
from covegraph.text.lists import list_items
from covegraph.text.words import overlap, stems


@node_kind("edit")
class Edit(Proposing):
    """Propose the least change that mends the passage. It is used only if the judge accepts it."""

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
        if not (item and claim.get("value") == item and self.sources([claim])):
            return claim
        before, _, after = claim["statement"].partition(item)
        [source, *_] = self.sources([claim])
        if source["kind"] == "answer" and not stands_alone(source):  # it needs no editor
            [new, *_] = list_items(source["text"]) or [source["text"]]
            try:
                judged = await self.weigh(step, before + new + after, source_of([source]))
            except ModelError as error:
                return gained(claim, failure(step, error))
            finding = judged | Finding(kind="edit", text=before + new + after)
            fits = judged["support"] > YES
        else:
            finding, changes = await self.proposal(step, claim["statement"], [claim], [])
            new = finding["text"].removeprefix(before).rstrip(".").removesuffix(after.rstrip("."))
            fits = bool(changes) and (before + new + after).rstrip(".") == finding["text"].rstrip(
                "."
            )
        return gained(claim, finding) | {"correction": new if fits else None}

    async def _sentence(self, step: Step, claims: list[Claim]) -> list[Claim]:
        lost = [claim for claim in claims if not stays(claim, self.unverified)]
        kept = [claim for claim in claims if stays(claim, self.unverified)]
        if not lost or not (kept or self.sources(lost)):
            return claims
        finding, changes = await self.proposal(step, step.variables["passage"], lost, kept)

        def edited(claim: Claim) -> Claim:
            if not changes:
                return gained(claim, finding)
            own = f"{claim.get('value') or ''} {clause_of(step, claim)}"
            ranked = sorted(changes, key=lambda change: -overlap(change[0], own))
            correction = next((new for _, new in ranked if stems(new)), None)
            correction = correction if self.sources([claim]) else None
            return gained(claim, finding) | {"mended": finding["text"], "correction": correction}

        return [claim if stays(claim, self.unverified) else edited(claim) for claim in claims]
