import asyncio
import math
from typing import Literal

from covegraph.claims.judging import NO, YES, Judging, source_of
from covegraph.claims.record import (
    Claim,
    failure,
    gained,
    is_trusted,
    item_of,
    judgements,
    sureness,
)
from covegraph.errors import ModelError
from covegraph.extend import Expression, Flow, Lineage, Step, node_kind
from covegraph.results import Finding
from covegraph.text.words import overlap


@node_kind("judge")
class Judge(Judging):
    """Weigh each whole statement against the findings that it has gained since it last was.

    A claim gains `support` and `conflict`, from 0 to 1, over all its judgements so far. It is
    `agreed` if any of them said True, and `disputed` if any said False. In a list, it is
    `item_disputed` if any claim about its item is. Passages that are not trusted count for none
    of these. If they back it and no other passage disputes it, it is `hearsay`. `classified` says
    that the judge is a classifier.
    """

    against: Expression | None = None
    """More texts, such as samples, against each of which every claim is weighed."""
    apart: bool = False
    """Where a classifier disputes a claim, have it weigh each passage by itself too. `direct` is
    then the conflict with the worst of them, or 0 if a closer one backs it. Else it is null."""

    adds = (
        *("support", "conflict", "agreed", "disputed", "item_disputed"),
        *("direct", "hearsay", "classified"),
    )

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        texts = [flow.expression(self.against, "against")] if self.against else []
        return [*super().reads(flow, claims), *texts]

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        texts = (step.evaluate(self.against) or []) if self.against else []
        texts = [texts] if isinstance(texts, str) else [str(text) for text in texts if text]
        judged = await asyncio.gather(*(self._judged(step, claim, texts) for claim in claims))
        disputed = {item_of(claim) for claim in judged if claim["disputed"]} - {None}
        return [claim | {"item_disputed": item_of(claim) in disputed} for claim in judged]

    async def _judged(self, step: Step, claim: Claim, texts: list[str]) -> Claim:
        known = claim["findings"]
        read = {at for finding in known for at in finding.get("read", [])}
        new = [at for at, finding in enumerate(known) if at not in read and _says(finding)]
        trusted = [at for at in new if is_trusted(known[at])]
        groups = [group for group in (trusted, [at for at in new if at not in trusted]) if group]
        groups += [[len(known) + n] for n in range(len(texts))]
        claim = gained(claim, *(Finding(kind="answer", text=text) for text in texts))
        judged = await asyncio.gather(*(self._judgement(step, claim, at) for at in groups))
        claim = _tallied(gained(claim, *judged))
        claim |= {"classified": step.model(self.judge).classifies, "direct": claim.get("direct")}
        if self.apart and trusted and claim["classified"] and claim["disputed"]:
            return await self._apart(step, claim, trusted, judged[0])
        return claim

    async def _apart(self, step: Step, claim: Claim, read: list[int], together: Finding) -> Claim:
        """A classifier sees conflicts in a heap of passages that none of them has."""
        several = read if len(read) > 1 else []
        judged = await asyncio.gather(*(self._judgement(step, claim, [at]) for at in several))

        def closeness(side: Literal["support", "conflict"]) -> float:
            taking = (claim["findings"][j["read"][0]] for j in judged if j.get(side, 0.0) > NO)
            return max((overlap(claim["statement"], each["text"]) for each in taking), default=0)

        worst = max(each.get("conflict", 0.0) for each in judged or [together])
        is_outweighed = closeness("support") > closeness("conflict")
        direct = 0.0 if is_outweighed else min(worst, claim["conflict"])
        return gained(claim, *judged) | {"direct": direct}

    async def _judgement(self, step: Step, claim: Claim, read: list[int]) -> Finding:
        source = source_of([claim["findings"][at] for at in read])
        try:
            judged = await self.weigh(step, claim["statement"], source) | {"read": read}
        except ModelError as error:
            return failure(step, error) | {"read": read}
        return judged if is_trusted(claim["findings"][read[0]]) else judged | {"trusted": False}


def _says(finding: Finding) -> bool:
    return finding["kind"] in ("answer", "passage") and bool(finding["text"])


def _tallied(claim: Claim) -> Claim:
    """A judgement counts as far as what it read is sure.

    Conflicts add up. Support does not, since a model will make the same guess twice.
    """
    findings = claim["findings"]
    judged, seen = [], set[int]()
    for each in judgements(claim):
        if seen.isdisjoint(each["read"]):  # a second look at one passage is no second opinion
            judged.append((each["support"], each["conflict"], sureness(findings, each)))
        seen.update(each["read"])
    told = [each.get("support", 0.0) for each in findings if not is_trusted(each)]
    against = (each for each in judgements(claim) if each["conflict"] > NO)
    disputing = {findings[at]["kind"] for each in against for at in each["read"]}
    return claim | {
        "support": max((support * sure for support, _, sure in judged), default=0.0),
        "conflict": 1 - math.prod(1 - conflict * sure for _, conflict, sure in judged),
        "agreed": any(support > YES for support, _, _ in judged),
        "disputed": any(conflict > NO for _, conflict, _ in judged),
        "hearsay": any(support > NO for support in told) and "passage" not in disputing,
    }
