"""What the kinds that weigh a second answer have in common."""

from pydantic import Field

from covegraph.extend import Expression, Flow, Lineage, Node, TemplateName


class Seconding(Node):
    over: Expression
    """The passages from `split`, each with the `claims` that `compare` wrote."""
    threshold: float = Field(default=0.3, ge=0, le=1)
    """The confidence that a claim needs to be consistent."""
    same: TemplateName = "same.j2"
    """Asks whether `answer` and `value` can be the same answer to `question`."""

    def check(self, flow: Flow) -> Lineage:
        passages = flow.expression(self.over, "over")
        flow.variable("query")
        flow.template(self.same, "same", dict.fromkeys(["question", "value", "answer"], passages))
        return passages
