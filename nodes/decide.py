import math
from typing import Any

from pydantic import Field

from covegraph.claims.judging import deciding
from covegraph.claims.record import Claim, ClaimStep, fields, judgements
from covegraph.errors import InputError
from covegraph.extend import Expression, Flow, Lineage, Step, node_kind
from covegraph.results import Finding, Reason, Source, Verdict
from covegraph.text.words import stems


@node_kind("decide")
class Decide(ClaimStep):
    """Give each claim its verdict and its confidence. The expressions read a claim's fields."""

    weights: dict[Expression, float] = Field(default={})
    """A logistic regression: each signal, and its weight. `cove calibrate` can fit them."""
    confidence: Expression = "support * (1 - conflict)"
    """From 0 to 1, that the claim is true. It can read `fitted`, the chance by the `weights`."""
    confirm: Expression = "agreed and not disputed"
    """When a claim is `consistent`. This and the next two can read `confidence`."""
    refute: Expression = "disputed and not agreed"
    """When one that is not confirmed is `inconsistent`. Any other is `unverified`."""
    unsupported: Expression = "true"
    """When an unverified claim that had evidence is `unsupported`, and not just `undecided`."""

    needs = "support", "a 'judge' node"
    adds = ("verdict", "confidence", "reason", "note", "answer", "citations")

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        given = flow.fields_of(claims)
        read = [flow.expression(signal, "weights", given) for signal in self.weights]
        given |= dict.fromkeys(["confidence", "fitted"], flow.derived(claims))
        keys = "confidence", "confirm", "refute", "unsupported"
        return [*read, *(flow.expression(getattr(self, key), key, given) for key in keys)]

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        return [claim | self._decision(step, claim) for claim in claims]

    def _decision(self, step: Step, claim: Claim) -> Claim:
        known = fields(claim)
        signals = {signal: _number(step, signal, known) for signal in self.weights}
        odds = sum(self.weights[signal] * value for signal, value in signals.items())
        known["fitted"] = (1 + math.tanh(odds / 2)) / 2
        known["confidence"] = _number(step, self.confidence, known)
        findings, kinds = claim["findings"], {finding["kind"] for finding in claim["findings"]}
        verdict: Verdict = "unverified"
        if judgements(claim) and "failure" not in kinds and step.evaluate(self.confirm, **known):
            verdict = "consistent"
        elif step.evaluate(self.refute, **known):
            verdict = "inconsistent"
        read = deciding(claim, verdict)
        answers = [f for f in read if "question" in f]
        answers = answers if read else [f for f in findings if "question" in f][:1]
        reason, note = None, None
        if verdict == "unverified":
            reason, note = _why(claim, bool(step.evaluate(self.unsupported, **known)))
        elif answers and claim.get("evidence") is not None:
            note = "Not in the evidence, so checked from the model's memory."
        return Claim(
            verdict=verdict,
            confidence=min(max(known["confidence"], 0.0), 1.0),
            signals=signals,
            reason=reason,
            note=note,
            question=" ".join(dict.fromkeys(f["question"] for f in answers)) or None,
            answer=" ".join(f["text"] for f in answers if f["kind"] == "answer") or None,
            citations=_citations(claim["statement"], read) * (verdict != "unverified"),
        )


def _number(step: Step, expression: str, known: dict[str, Any]) -> float:
    value = step.evaluate(expression, **known)
    if not isinstance(value, int | float):
        raise InputError(f"Node '{step.path}': '{expression}' is no number. Mend it.")
    return float(value)


def _citations(statement: str, read: list[Finding]) -> list[Source]:
    """The first passage, and any other that has words of the statement which those before lack."""
    cited, wanted = list[Source](), set(stems(statement))
    for each in read:
        if each["kind"] == "passage" and (not cited or wanted & set(stems(each["text"]))):
            cited.append(Source(source=each["source"], text=each["text"]))
            wanted -= set(stems(each["text"]))
    return cited


def _why(claim: Claim, is_unsupported: bool) -> tuple[Reason, str]:
    if failures := [each["text"] for each in claim["findings"] if each["kind"] == "failure"]:
        return "failed", failures[0]
    if claim.get("hearsay"):
        return "undecided", "Only the user's own text says so."
    if claim.get("evidence") is not None:
        if not is_unsupported:
            return "undecided", "The evidence comes close, but does not plainly say so."
        if claim["disputed"]:
            return "unsupported", "The evidence seems to say otherwise."
        return "unsupported", "The evidence does not say."
    if claim["agreed"] and claim["disputed"]:
        return "undecided", "The blind answers disagree."
    if claim["agreed"] or claim["disputed"]:
        side = "agrees" if claim["agreed"] else "differs"
        return "undecided", f"The blind answer {side}, but the model is not sure."
    if claim.get("waiting") and claim["item_disputed"]:
        return "undecided", "Not asked, since the item fails another condition."
    return "undecided", claim.get("note") or "The blind answer does not confirm it."
