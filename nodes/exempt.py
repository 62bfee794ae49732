import asyncio

from covegraph.claims.judging import YES, Judging
from covegraph.claims.record import Claim, fields
from covegraph.errors import ModelError
from covegraph.extend import Expression, Flow, Lineage, Step, TemplateName, node_kind
from covegraph.text.coverage import new_names
from covegraph.text.words import NEGATIONS, one_line, stems


@node_kind("exempt")
class Exempt(Judging):
    """Leave unchecked what asserts nothing: claims that the judge finds to follow from small talk.

    One that follows from the query alone, or has a name or a figure of its own, stays a claim.
    """

    template: TemplateName
    """Paragraphs of small talk, each of which is tried. It may quote the `query`."""
    where: Expression = "true"
    """Which claims to try. Reads a claim's fields as variables."""

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        flow.expression(self.where, "where", given=flow.fields_of(claims))
        return [*super().reads(flow, claims), flow.template(self.template)]

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        idle = await asyncio.gather(*(self._is_small_talk(step, claim) for claim in claims))
        return [claim for claim, is_idle in zip(claims, idle, strict=True) if not is_idle]

    async def _is_small_talk(self, step: Step, claim: Claim) -> bool:
        said, query = claim["statement"], step.variables["query"]
        if new_names(said, query) or not step.evaluate(self.where, **fields(claim)):
            return False

        async def follows(source: str) -> bool:
            return bool(source) and (await self.weigh(step, said, source))["support"] > YES

        def paragraphs(query: str) -> list[str]:
            text, _ = step.pack.template(self.template).render(step.variables | {"query": query})
            return list(map(one_line, text.split("\n\n")))

        # A judge may take "We offer none" to follow from "I found none", so words are compared too.
        ours = set(stems(said)) - NEGATIONS
        try:
            for paragraph, wording in zip(paragraphs(query), paragraphs(""), strict=False):
                is_alike = len(ours) < 2 or not ours.isdisjoint(stems(wording))
                if is_alike and await follows(paragraph):
                    return not await follows(query)
        except ModelError as error:
            step.problem(str(error))
        return False
