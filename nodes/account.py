from dataclasses import replace
from typing import ClassVar

from pydantic import Field, PrivateAttr

from covegraph.claims.record import Claim, ClaimStep, failure, fields, gained
from covegraph.claims.replies import answer_in, word_chances
from covegraph.claims.screening import GIVEN_AWAY
from covegraph.errors import ModelError
from covegraph.extend import CallReply, Expression, Flow, Lineage, Step, TemplateName, node_kind
from covegraph.results import Finding
from covegraph.text.words import overlap, stems

_REMEMBERED = 64  # queries


@node_kind("account")
class Account(ClaimStep):
    """Answer the whole query again, blind, for claims that their own questions missed.

    Each such claim gains the reply as a finding.
    """

    template: TemplateName
    """A template of the pack, which reads only `query`."""
    where: Expression = "true"
    """Which claims gain the answer. Reads a claim's fields as variables."""
    at_most: float = Field(default=0.45, ge=0, le=1)
    """How sure it can count as. A model is apt to make the same mistake twice."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    blind: ClassVar[bool] = True  # for drawings, as on a map
    sees: ClassVar[tuple[str, ...]] = ("query",)
    # Each sentence of a text has its own branch, and all of them want the same greedy reply.
    _replies: dict[tuple[str, str, str], CallReply] = PrivateAttr(default_factory=dict)

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        flow.expression(self.where, "where", given=flow.fields_of(claims))
        return [flow.blind_template(self.template, "template", {"query": Lineage()})]

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        query = step.variables["query"]

        def wants(claim: Claim) -> bool:
            # An answer repeats the premises of its question, true or not.
            is_premise = overlap(claim.get("value") or claim["statement"], query) > GIVEN_AWAY
            return bool(query and not is_premise and step.evaluate(self.where, **fields(claim)))

        chosen = list(map(wants, claims))
        if not any(chosen):
            return claims
        try:
            reply = await self._reply(step, query)
            found = [self._finding(claim, query, reply) for claim in claims]
        except ModelError as error:
            found = [failure(step, error)] * len(claims)
        return [gained(c, f) if it else c for c, f, it in zip(claims, found, chosen, strict=True)]

    async def _reply(self, step: Step, query: str) -> CallReply:
        key = await step.model(self.model).identity(), step.pack.name, query
        if not (reply := self._replies.get(key)):
            given = {"query": query}
            # The call is no one branch's, so its id is the same whichever gets here first.
            reply = await replace(step, branch=[]).ask(
                self.template, given, model=self.model, blind=True, logprobs=True
            )
            if len(self._replies) >= _REMEMBERED:
                self._replies.clear()
            self._replies[key] = reply
        return reply

    def _finding(self, claim: Claim, query: str, reply: CallReply) -> Finding:
        """It is as sure as its least likely name or figure that the claim has too."""
        wanted = set(stems(claim["statement"].partition(" ")[2])) - set(stems(query))
        chances = {
            stem: chance
            for stem, written, chance in reversed(word_chances(reply))
            if stem in wanted and not written[0].islower()
        }
        sureness = min([self.at_most, *chances.values()])
        text, calls = answer_in(reply, query), [reply.call]
        return Finding(kind="answer", question=query, text=text, sureness=sureness, calls=calls)
