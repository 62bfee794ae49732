from pydantic import Field

from covegraph.extend import Expression, Flow, Lineage, Node, Step, TemplateName, node_kind
from covegraph.text.values import kind

from .claim_record import Check, is_open, with_claims
from .echoing import echo
from .map import Record, records
from .weighing import stated


@node_kind("corroborate")
class Corroborate(Node):
    """Confirm doubtful claims that a second, blind answer to the whole query also makes.

    A small model often words a question that misses its claim. This keeps such a claim from being
    lost, but never overrules a confident answer to its own question.
    """

    over: Expression
    """The passages from `split`, each with the `claims` that `compare` wrote."""
    account: Expression
    """The second answer: what a `recall` node wrote, or plain text, which counts as sure."""
    threshold: float = Field(default=0.3, ge=0, le=1)
    """The confidence that a claim needs to be consistent."""
    same: TemplateName = "same.j2"
    """Asks whether `answer` and `value` can be the same answer to `question`."""

    def check(self, flow: Flow) -> Lineage:
        passages = flow.expression(self.over, "over")
        flow.expression(self.account, "account")
        flow.variable("query")
        flow.template(self.same, "same", dict.fromkeys(["question", "value", "answer"], passages))
        return passages

    async def run(self, step: Step) -> list[Record]:
        query, account = step.variables["query"], step.evaluate(self.account) or ""
        text = account if isinstance(account, str) else account["text"]

        async def seconded(claim: Check, part: Record) -> Check:
            if not is_open(claim) or not claim.get("loose"):
                return claim
            confidence, sentence = await echo(step, self.same, claim, part, query, text)
            value = claim.get("item") or claim["value"]
            if sentence and isinstance(account, dict) and kind(value) != "phrase":
                # A model may make up the same detail twice, but seldom surely.
                confidence = min(confidence, stated(value, account))
            if not sentence or confidence < self.threshold:
                return claim
            note = "Confirmed by a second answer to the whole query."
            outcome = {"verdict": "consistent", "confidence": confidence, "note": note}
            return claim | outcome | {"question": query, "answer": sentence}

        return await with_claims(records(step, self.over), seconded)
