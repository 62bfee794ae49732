from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind

from .claim_record import claims_in, is_open
from .map import Record, records


@node_kind("doubts")
class Doubts(Node):
    """List each `question` that left a claim in doubt, for a blind map to ask again."""

    over: Expression
    """The passages from `split`, each with the `claims` that `compare` wrote."""

    def check(self, flow: Flow) -> Lineage:
        claims = flow.expression(self.over, "over").of("claims")
        return flow.derived(claims).plus({"question": claims.of("question")})

    async def run(self, step: Step) -> list[Record]:
        claims = claims_in(records(step, self.over))
        doubtful = (claim["question"] for claim in claims if is_open(claim) or claim.get("close"))
        return [{"question": question} for question in dict.fromkeys(doubtful) if question]
