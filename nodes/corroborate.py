from covegraph.extend import Expression, Flow, Lineage, Step, node_kind
from covegraph.text.values import kind

from .claim_record import Check, is_open, with_claims
from .echoing import echo
from .map import Record, records
from .seconding import Seconding
from .weighing import stated


@node_kind("corroborate")
class Corroborate(Seconding):
    """Confirm doubtful claims that a second, blind answer to the whole query also makes.

    A small model often words a question that misses its claim. This keeps such a claim from being
    lost, but never overrules a confident answer to its own question.
    """

    account: Expression
    """The second answer: what a `recall` node wrote, or plain text, which counts as sure."""

    def check(self, flow: Flow) -> Lineage:
        flow.expression(self.account, "account")
        return super().check(flow)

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
