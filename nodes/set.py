from typing import Any

from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind


@node_kind("set")
class Set(Node):
    """Give a name to the value of an expression."""

    value: Expression
    """Any Jinja expression."""

    def check(self, flow: Flow) -> Lineage:
        return flow.expression(self.value, "value")

    async def run(self, step: Step) -> Any:
        return step.evaluate(self.value)
