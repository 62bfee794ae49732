from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind

from .claim_record import Check, claims_in
from .map import Record, records

_FEWEST_OTHERS = 3  # claims that make a record
_BORROWED = {"unverified": 0.8, "inconsistent": 0.5}  # the share of the record that a claim gets


@node_kind("temper")
class Temper(Node):
    """Move each unconfirmed claim's confidence towards that of the text's other claims.

    Errors come together: a gap in the evidence means less in a text that otherwise holds. No
    verdict changes.
    """

    over: Expression
    """The passages from `split`, each with the `claims` that `compare` wrote."""

    def check(self, flow: Flow) -> Lineage:
        return flow.expression(self.over, "over")

    async def run(self, step: Step) -> list[Record]:
        passages = records(step, self.over)
        known = [c["confidence"] for c in claims_in(passages) if c["confidence"] is not None]
        total, others = sum(known), len(known) - 1
        if others < _FEWEST_OTHERS:
            return passages

        def tempered(claim: Check) -> Check:
            if (own := claim["confidence"]) is None or claim["verdict"] not in _BORROWED:
                return claim
            record = _BORROWED[claim["verdict"]] * (total - own) / others
            return claim | {"confidence": (own + record) / 2}

        return [p | {"claims": p["claims"] and list(map(tempered, p["claims"]))} for p in passages]
