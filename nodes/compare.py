import asyncio

from pydantic import Field

from covegraph.errors import ModelError
from covegraph.extend import Expression, Flow, Lineage, Node, Step, TemplateName, node_kind
from covegraph.results import Source
from covegraph.text import values

from .map import Record, records
from .weighing import presence, runner_up, support, sureness
from .one_word import chance_of_yes

_ADDED = ("answer", "verdict", "confidence", "citations", "note", "rival")


@node_kind("compare")
class Compare(Node):
    """Give each claim a verdict and a confidence, from its `value` and its blind `reply`.

    Code compares names, numbers and dates. A model is asked only where code cannot tell, and
    before a claim is refuted.
    """

    over: Expression
    """Claims, each with the reply that a `recall` node wrote."""
    reply: str = "reply"
    """That node's name."""
    threshold: float = Field(default=0.3, ge=0, le=1)
    """The confidence that a claim needs to be consistent."""
    sure: float = Field(default=0.7, ge=0, le=1)
    """The probability that another answer needs to refute a claim."""
    same: TemplateName = "same.j2"
    """Asks whether `answer` and `value` can be the same answer to `question`."""
    several: TemplateName = "several.j2"
    """Asks whether `question` has several right answers."""
    read: TemplateName = "read.j2"
    """Answers `question` from `evidence`. It is given the draft, to see what the question asks."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        claim = flow.expression(self.over, "over")
        given = dict.fromkeys(["question", "value", "answer", "evidence"], claim)
        judges = [flow.template(getattr(self, key), key, given) for key in ("same", "several", "read")]
        passage = [flow.variable("passage"), flow.variable("start")]
        return claim.plus(dict.fromkeys(_ADDED, flow.derived(claim, *judges, *passage)))

    async def run(self, step: Step) -> list[Record]:
        return list(
            await asyncio.gather(*(self._judged(step, c) for c in records(step, self.over)))
        )

    async def _judged(self, step: Step, claim: Record) -> Record:
        reply = claim.get(self.reply)
        outcome: Record = {"verdict": "unverified", "confidence": None}
        if reply and claim["value"]:
            try:
                outcome |= await self._weigh(step, claim, reply)
            except ModelError as error:
                step.problem(str(error))
                outcome |= {"note": str(error), "settled": True}
        if "evidence" in claim:
            outcome |= self._by_evidence(step, claim, outcome)
        elif not reply and not claim.get("note"):
            outcome["note"] = "The model has no answer."
        answered = {"answer": reply and reply["text"], "citations": reply and reply["citations"]}
        return claim | answered | outcome

    async def _weigh(self, step: Step, claim: Record, reply: Record) -> Record:
        value, answer = claim["value"], reply["text"]
        given = {"question": claim["question"], "value": value, "answer": answer}
        relation = values.compare(value, answer)
        if relation == "agree":
            return self._agreed(1.0 if reply["citations"] else support(value, reply))
        if relation == "unknown":
            return await self._paraphrased(step, given, reply)
        confidence, exact = runner_up(value, reply), values.kind(value) != "name"
        if sureness(reply) < max(self.sure, self.threshold):
            return _doubted(confidence) | {"settled": sureness(reply) >= 0.5 and exact}
        # One name may lie within the other, as a town does in its country.
        if not exact and await chance_of_yes(step, self.same, given, self.model) >= 0.5:
            return _doubted(confidence)
        if claim.get("listed") or await chance_of_yes(step, self.several, given, self.model) >= 0.5:
            return _doubted(confidence, "The question may have other right answers.")
        if "at" in claim and not await self._asks_for_value(step, claim):
            return _doubted(confidence, "Its question asked for something else.")
        return {"verdict": "inconsistent", "confidence": confidence, "rival": answer}

    async def _paraphrased(self, step: Step, given: Record, reply: Record) -> Record:
        """A small model's "no" is too weak to refute a claim, so this only confirms or doubts."""
        free_wording = values.kind(given["value"]) == "phrase" or reply["citations"]
        weight = 1.0 if free_wording else sureness(reply)
        if weight < self.threshold:
            return _doubted(weight / 2)
        same = await chance_of_yes(step, self.same, given, self.model)
        return self._agreed(same**2 * weight) if same > 0.5 else _doubted(same**2 * weight)

    async def _asks_for_value(self, step: Step, claim: Record) -> bool:
        """Whether the sentence itself answers the claim's question with the claim's value."""
        sentence = Source(source="draft", text=step.variables["passage"])
        given = {"question": claim["question"], "evidence": [sentence]}
        reply = await step.ask(self.read, given, model=self.model)
        return values.compare(claim["value"], reply.text) == "agree"

    def _agreed(self, confidence: float) -> Record:
        if confidence < self.threshold:
            return _doubted(confidence, "The blind answer agrees, but the model is not sure.")
        return {"verdict": "consistent", "confidence": confidence}

    def _by_evidence(self, step: Step, claim: Record, outcome: Record) -> Record:
        reply = claim.get(self.reply)
        if reply and not reply["citations"]:
            return {"note": "Not in the evidence, so checked from the model's memory."}
        if claim.get("note"):
            return {}
        start, end = (at - step.variables["start"] for at in claim["span"])
        found = presence(claim["value"], step.variables["passage"][start:end], claim["evidence"])
        if outcome["verdict"] == "consistent":
            return self._agreed(outcome["confidence"] * (1 + found) / 2)
        note = {} if reply else {"note": "The evidence does not say."}
        return {"confidence": found / (8 if outcome["verdict"] == "inconsistent" else 2), **note}


def _doubted(confidence: float, note: str = "The blind answer does not confirm it.") -> Record:
    return {"verdict": "unverified", "confidence": confidence, "note": note}
