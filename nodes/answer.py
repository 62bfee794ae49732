import asyncio
from typing import ClassVar

from pydantic import Field, PositiveInt

from covegraph.claims.record import Claim, ClaimStep, failure, fields, gained, item_of, questions_of
from covegraph.claims.replies import answer_in, whole_part, word_chances
from covegraph.claims.screening import check_screening, screen
from covegraph.errors import ModelError
from covegraph.extend import (
    CallError,
    CallReply,
    Expression,
    Flow,
    Lineage,
    Reply,
    Step,
    TemplateName,
    node_kind,
)
from covegraph.results import Finding
from covegraph.text.questions import options_of, reversed_choice
from covegraph.text.words import stems, stretch_without


@node_kind("answer")
class Answer(ClaimStep):
    """Answer each claim's question blind. The question is screened, and is all that is seen.

    The claim gains the answer as a finding, with how sure the model was.
    """

    template: TemplateName
    """A template of the pack, which reads only `question`."""
    where: Expression = "true"
    """Which claims to ask about. Reads a claim's fields as variables."""
    in_turn: Expression = "false"
    """When to answer only each item's first claim, if a list has more claims than the model takes
    calls at once. The others are `waiting`, so a later node can pass over failed items."""
    follow_up: bool = False
    """Where earlier answers left out a part of the claim, plan a new question on that part."""
    unmeasured: float = Field(default=0.8, ge=0, le=1)
    """How sure an answer counts as, if the server gives no token probabilities."""
    max_tokens: PositiveInt | None = None
    """Overrides the template's token limit."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    blind: ClassVar[bool] = True  # for drawings, as on a map
    sees: ClassVar[tuple[str, ...]] = ("question",)

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        check_screening(flow, claims)
        flow.expression(self.where, "where", given=flow.fields_of(claims))
        flow.expression(self.in_turn, "in_turn")
        return [flow.blind_template(self.template, "template", {"question": Lineage(shape="text")})]

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        chosen = [n for n, claim in enumerate(claims) if step.evaluate(self.where, **fields(claim))]
        if len(chosen) > step.model(self.model).calls_at_once and step.evaluate(self.in_turn):
            firsts = {item_of(claims[n]) or n: n for n in reversed(chosen)}
            for n in chosen:
                claims[n] = claims[n] | {"waiting": True}
            chosen = sorted(firsts.values())
        screened = await screen(step, [claims[n] for n in chosen], self.model)
        if self.follow_up:
            screened = list(await asyncio.gather(*(self._followed(step, c) for c in screened)))
        questions = list(dict.fromkeys(q for claim in screened for q in questions_of(claim)))
        replies = await asyncio.gather(*(self._replies(step, question) for question in questions))
        by_question = dict(zip(questions, replies, strict=True))
        for n, claim in zip(chosen, screened, strict=True):
            found = (
                self._finding(claim, q, r) for q in questions_of(claim) for r in by_question[q]
            )
            claims[n] = gained(claim, *found) | {"value": claims[n].get("value"), "waiting": False}
        return claims

    async def _followed(self, step: Step, claim: Claim) -> Claim:
        answers = [f for f in claim["findings"] if f["kind"] == "answer" and f["text"]]
        said = " ".join(f"{each.get('question', '')} {each['text']}" for each in answers)
        missing = stretch_without(claim["statement"], said)
        was_enough = claim.get("agreed") or claim.get("disputed")
        if not (answers and missing) or was_enough or claim.get("item"):
            return claim
        blank = claim | {"value": missing, "question": None, "questions": []}
        [planned] = await screen(step, [blank], self.model)
        return planned if planned["question"] else claim | {"findings": planned["findings"]}

    async def _replies(self, step: Step, question: str) -> list[CallReply | Finding]:
        try:
            reply = await self._ask(step, question)
            if not _opens_with_first_option(question, reply):
                return [reply]
            # A small model may just echo the first option, whichever that is.
            second = await self._ask(step, other_order := reversed_choice(question))
        except ModelError as error:
            return [failure(step, error) | {"question": question}]
        if not _opens_with_first_option(other_order, second):
            return [second]
        said, again = (set(stems(each.text)) for each in (reply, second))
        if (said ^ again) - set(stems(" ".join(options_of(question) or ()))):  # "A is smaller"
            return [reply, second]
        return [Finding(kind="answer", question=question, text="", calls=[reply.call, second.call])]

    async def _ask(self, step: Step, question: str) -> CallReply:
        given, limit = {"question": question}, self.max_tokens
        reply = await step.ask(
            self.template, given, model=self.model, blind=True, logprobs=True, max_tokens=limit
        )
        if reply.finish == "length" and not whole_part(reply):
            cause = f"The reply to {self.template} was cut off. Raise its max_tokens."
            raise CallError(cause, reply.call)
        return reply

    def _finding(self, claim: Claim, question: str, reply: CallReply | Finding) -> Finding:
        if not isinstance(reply, CallReply):
            return reply
        text = answer_in(reply, question)
        finding = Finding(kind="answer", question=question, text=text, calls=[reply.call])
        if not text:
            return finding
        sureness = _sureness(claim, question, reply) if reply.tokens else self.unmeasured
        return finding | {"sureness": sureness}


def _opens_with_first_option(question: str, reply: Reply) -> bool:
    if not (options := options_of(question)):
        return False
    first, second = (set(stems(option)) for option in options)
    return next((stem in first for stem in stems(reply.text) if stem in first ^ second), False)


def _sureness(claim: Claim, question: str, reply: Reply) -> float:
    """The probability of the claim's own words in the answer, or of the first that differs."""
    asked = set() if options_of(question) else set(stems(question))
    hidden = set(stems(claim.get("value") or claim["statement"])) - asked
    said = [(stem, chance) for stem, _, chance in word_chances(reply)]
    telling = [word for word in said if word[0] not in asked] or said
    agreeing = {stem: chance for stem, chance in reversed(telling) if stem in hidden}
    differing = [chance for stem, chance in telling if stem not in stems(claim["statement"])]
    if differing and agreeing.keys() != hidden:
        return differing[0]
    return min(agreeing.values(), default=telling[0][1] if telling else 0.0)
