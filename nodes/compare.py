import asyncio
import re

from pydantic import Field

from covegraph.errors import ModelError
from covegraph.extend import Expression, Flow, Lineage, Node, Step, TemplateName, node_kind
from covegraph.text import values
from covegraph.text.names import shortens
from covegraph.text.opposites import are_opposed

from .claim_record import Check, answer_was_lost, clause_of, in_prose
from .echoing import own_words
from .map import Record, records
from .one_word import CLEAR_YES, chance_of_yes
from .recall import Recalled
from .refuting import Guards
from .weighing import presence, runner_up, support, sureness

_CLEAR_NO = 0.05  # a small model says "no" to many a true paraphrase, but seldom this firmly
_MOST_IF_DOUBTED = 0.25  # the confidence of a claim that the judge is unsure about
_CLOSE_CALL = 0.15, 0.5  # a guess from the sound of a name is this likely, and so is a dim memory
_SETTLES_FIGURE = 0.5  # no second answer overrules another date or number that is this likely
_UNWORDED = 0.2  # what is left of a confirmation if the evidence has none of the claim's words
_WORDS_ALONE = {"unverified": 0.6, "inconsistent": 0.3}  # the most that those words can give
_YES_OR_NO = re.compile(r"\W*(yes|no)([,.!]|$)", re.IGNORECASE)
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
    within: TemplateName = "within.j2"
    """Asks what a `place` lies in."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        claim = flow.expression(self.over, "over")
        given = dict.fromkeys(["question", "value", "answer", "evidence", "place"], claim)
        judges = [
            flow.template(getattr(self, key), key, given)
            for key in ("same", "several", "read", "within")
        ]
        passage = [flow.variable(name) for name in ("passage", "start", "query")]
        return claim.plus(dict.fromkeys(_ADDED, flow.derived(claim, *judges, *passage)))

    async def run(self, step: Step) -> list[Record]:
        return list(
            await asyncio.gather(*(self._judged(step, c) for c in records(step, self.over)))
        )

    async def _judged(self, step: Step, claim: Check) -> Record:
        reply = claim.get(self.reply)
        outcome: Record = {"verdict": "unverified", "confidence": None}
        if answer_was_lost(claim):
            outcome["settled"] = True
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

    async def _weigh(self, step: Step, claim: Check, reply: Recalled) -> Record:
        value, answer = claim["value"], reply["text"]
        given = {"question": claim["question"], "value": value, "answer": answer}
        relation = values.compare(value, answer)
        if relation == "agree":
            # "She was born in Warsaw, and later moved to Paris" names both.
            if reply["rambles"] and await chance_of_yes(step, self.same, given, self.model) <= 0.5:
                return _doubted(0.0, "The blind answer may name it only in passing.")
            confidence = 1.0 if reply["citations"] else support(value, reply)
            is_close = bool(claim.get("item")) and _CLOSE_CALL[0] <= confidence < _CLOSE_CALL[1]
            return self._agreed(confidence) | {"close": is_close}
        confidence = runner_up(value, reply)
        if _YES_OR_NO.match(answer):
            return _doubted(confidence, "Yes or no does not answer its question.")
        if relation == "unknown":
            # A phrase can be worded in many ways, so its own probability means little.
            is_phrase = values.kind(value) == "phrase"
            weight = 1.0 if is_phrase or reply["citations"] else sureness(reply)
            if weight < self.threshold:
                return _doubted(weight / 2)
            same = await chance_of_yes(step, self.same, given, self.model)
            confidence = same**2 * weight
            if same > 0.5 and claim["question"].startswith("Who") and shortens(answer, value):
                return self._agreed(weight)
            if same > _needed_from_judge(claim, answer):
                return self._agreed(confidence)
            if same >= _CLEAR_NO:
                return _doubted(min(confidence, _MOST_IF_DOUBTED))
        if sureness(reply) < max(self.sure, self.threshold):
            is_figure = values.kind(value) in ("date", "number")
            settled = is_figure and sureness(reply) >= _SETTLES_FIGURE
            return _doubted(confidence) | {"settled": settled}
        guards = Guards(step, self.model, self.same, self.several, self.read, self.within)
        if doubt := await guards.reason_to_spare(claim, reply):
            return _doubted(confidence, doubt)
        return {"verdict": "inconsistent", "confidence": confidence, "rival": answer}

    def _agreed(self, confidence: float) -> Record:
        if confidence < self.threshold:
            return _doubted(confidence, "The blind answer agrees, but the model is not sure.")
        return {"verdict": "consistent", "confidence": confidence}

    def _by_evidence(self, step: Step, claim: Check, outcome: Record) -> Record:
        reply = claim.get(self.reply)
        if reply and not reply["citations"]:
            return {"note": "Not in the evidence, so checked from the model's memory."}
        if answer_was_lost(claim) or not (claim["question"] or claim["evidence"]):
            return {}
        passage, clause = step.variables["passage"], clause_of(claim, step.variables)
        found = presence(claim["value"] or clause, clause, passage, claim["evidence"])
        if outcome["verdict"] == "consistent":
            return self._agreed(outcome["confidence"] * (_UNWORDED + (1 - _UNWORDED) * found))
        note = {} if reply or claim.get("note") else {"note": "The evidence does not say."}
        return {"confidence": found * _WORDS_ALONE[outcome["verdict"]], **note}


def _needed_from_judge(claim: Check, answer: str) -> float:
    """A lukewarm yes is enough only for a statement whose own words the answer uses too."""
    value, question = claim["value"], claim["question"]
    if are_opposed(value, answer):
        return 1.0
    is_statement = values.kind(value) == "phrase" and in_prose(claim)
    return 0.5 if is_statement and own_words(value, question) & own_words(answer) else CLEAR_YES


def _doubted(confidence: float, note: str = "The blind answer does not confirm it.") -> Record:
    return {"verdict": "unverified", "confidence": confidence, "note": note}
