from covegraph.errors import InputError
from covegraph.extend import Expression, Flow, Lineage, Step, node_kind
from covegraph.results import Finding, Reason, Source, Verdict

from .claim_record import Claim, ClaimStep, fields, judgements, sureness


@node_kind("decide")
class Decide(ClaimStep):
    """Give each claim its verdict and its confidence. The expressions read a claim's fields."""

    confidence: Expression = "support * (1 - conflict)"
    """From 0 to 1, that the claim is true. The other two can read it."""
    confirm: Expression = "agreed and not disputed"
    """When a claim is `consistent`."""
    refute: Expression = "disputed and not agreed"
    """When one that is not confirmed is `inconsistent`. Any other is `unverified`."""

    needs = "support", "a 'judge' node"
    adds = ("verdict", "confidence", "reason", "note", "answer", "citations")

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        given = flow.fields_of(claims) | {"confidence": flow.derived(claims)}
        keys = "confidence", "confirm", "refute"
        return [flow.expression(getattr(self, key), key, given) for key in keys]

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        return [claim | self._decision(step, claim) for claim in claims]

    def _decision(self, step: Step, claim: Claim) -> Claim:
        confidence = step.evaluate(self.confidence, **fields(claim))
        if not isinstance(confidence, int | float):
            raise InputError(f"Node '{step.path}': '{self.confidence}' is no number. Mend it.")
        known = fields(claim) | {"confidence": confidence}
        findings, kinds = claim["findings"], {finding["kind"] for finding in claim["findings"]}
        verdict: Verdict = "unverified"
        if judgements(claim) and "failure" not in kinds and step.evaluate(self.confirm, **known):
            verdict = "consistent"
        elif step.evaluate(self.refute, **known):
            verdict = "inconsistent"
        read = deciding(claim, verdict)
        answers = [f for f in read if "question" in f]
        answers = answers if read else [f for f in findings if "question" in f][:1]
        passages = [f for f in read if f["kind"] == "passage"] * (verdict != "unverified")
        reason, note = _why(claim) if verdict == "unverified" else (None, None)
        if verdict != "unverified" and answers and claim.get("evidence") is not None:
            note = "Not in the evidence, so checked from the model's memory."
        return Claim(
            verdict=verdict,
            confidence=min(max(float(confidence), 0.0), 1.0),
            reason=reason,
            note=note,
            question=" ".join(dict.fromkeys(f["question"] for f in answers)) or None,
            answer=" ".join(f["text"] for f in answers if f["kind"] == "answer") or None,
            citations=[Source(source=each["source"], text=each["text"]) for each in passages[:1]],
        )


def deciding(claim: Claim, verdict: Verdict) -> list[Finding]:
    """What the judgement that speaks most for the verdict had read."""
    findings = claim["findings"]

    def strength(each: Finding) -> float:
        sides = {"consistent": each["support"], "inconsistent": each["conflict"]}
        return sides.get(verdict, max(sides.values())) * sureness(findings, each)

    best = max(judgements(claim), key=strength, default=None)
    return [findings[at] for at in best["read"]] if best else []


def _why(claim: Claim) -> tuple[Reason, str]:
    if failures := [each["text"] for each in claim["findings"] if each["kind"] == "failure"]:
        return "failed", failures[0]
    if claim.get("hearsay"):
        return "undecided", "Only the user's own text says so."
    if claim.get("evidence") is not None:
        return "unsupported", "The evidence does not say."
    if claim["agreed"] and claim["disputed"]:
        return "undecided", "The blind answers disagree."
    if claim["agreed"] or claim["disputed"]:
        side = "agrees" if claim["agreed"] else "differs"
        return "undecided", f"The blind answer {side}, but the model is not sure."
    return "undecided", claim.get("note") or "The blind answer does not confirm it."
