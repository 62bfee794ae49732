from pydantic import Field

from covegraph.extend import Expression, Flow, Lineage, Step, node_kind
from covegraph.text.lists import list_items
from covegraph.text.values import compare, kind, mentions
from covegraph.text.words import overlap

from .claim_record import Check, is_open, with_claims
from .echoing import echo
from .map import Record, records
from .recall import Recalled
from .seconding import Seconding
from .weighing import stated, support

_SAME_QUESTION = 0.7  # the share of the query's words that a faithful rewording keeps
_ALONE = 0.45  # what an answer's probability is worth when the first answer said otherwise


@node_kind("reconsider")
class Reconsider(Seconding):
    """Weigh doubtful claims again, by a second and fuller blind answer to their own question.

    A short answer that stays in doubt gets as its `stand_ins` whatever both blind answers give.
    """

    answers: Expression
    """Records of a `question`, and the `reply` that a `recall` node wrote."""
    sure: float = Field(default=0.7, ge=0, le=1)
    """The confidence that another answer needs to stand in for a claim."""

    def check(self, flow: Flow) -> Lineage:
        flow.expression(self.answers, "answers")
        return super().check(flow)

    async def run(self, step: Step) -> list[Record]:
        replies = {asked["question"]: asked["reply"] for asked in records(step, self.answers)}

        async def reconsidered(claim: Check, part: Record) -> Check:
            if not (second := replies.get(claim["question"])):
                return claim
            if is_open(claim):
                return claim | await self._seconded(step, claim, part, second)
            return claim | self._averaged(claim, second) if claim.get("close") else claim

        return await with_claims(records(step, self.over), reconsidered)

    async def _seconded(self, step: Step, claim: Check, part: Record, second: Recalled) -> Record:
        question, value, first = claim["question"], claim["value"], claim.get("reply")
        if kind(value) != "phrase" or claim.get("is_answer"):
            confidence = _together(value, question, first, second)
        else:
            confidence, _ = await echo(step, self.same, claim, part, question, second["text"])
        if confidence and confidence >= self.threshold:
            return _confirmed(confidence) | {"answer": second["text"]}
        is_short_answer = claim.get("is_answer") and not claim.get("listed")
        if not (first and is_short_answer and _answers_query(step, question, second)):
            return {}
        needed, items = max(self.sure, self.threshold), list_items(first["text"])
        return {"stand_ins": [i for i in items if _together(i, question, first, second) >= needed]}

    def _averaged(self, claim: Check, second: Recalled) -> Record:
        agrees = compare(claim["value"], second["text"]) == "agree"
        confidence = (claim["confidence"] + (stated(claim["value"], second) if agrees else 0)) / 2
        if confidence >= self.threshold:
            return _confirmed(confidence)
        note = "Asked twice, the model is not sure."
        return {"verdict": "unverified", "confidence": confidence, "note": note}


def _confirmed(confidence: float) -> Record:
    note = "Confirmed by a second answer to its question."
    return {"verdict": "consistent", "confidence": confidence, "note": note}


def _answers_query(step: Step, question: str, second: Recalled) -> bool:
    """A small model may reword a query into another, and a broken server says one thing to all."""
    is_faithful = overlap(step.variables["query"], question) >= _SAME_QUESTION
    return is_faithful and overlap(question, second["text"]) > 0


def _together(value: str, question: str, first: Recalled | None, second: Recalled) -> float:
    """The chance that either answer is right to state the value, or 0 if the second does not."""
    if compare(value, second["text"]) != "agree" or mentions(question, value):
        return 0.0
    if first and not first["rambles"] and compare(value, first["text"]) == "agree":
        return 1 - (1 - support(value, first)) * (1 - stated(value, second))
    return _ALONE * stated(value, second)
