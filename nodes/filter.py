from covegraph.claims.passing import Record, records
from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind


@node_kind("filter")
class Filter(Node):
    """Keep the items of a list for which an expression is true."""

    over: Expression
    """A list."""
    keep: Expression
    """Reads an item's fields as variables."""

    def check(self, flow: Flow) -> Lineage:
        item = flow.expression(self.over, "over")
        flow.expression(self.keep, "keep", given=flow.fields_of(item))
        return item

    async def run(self, step: Step) -> list[Record]:
        return [
            item
            for item in records(step, self.over)
            if step.evaluate(self.keep, **{"item": item} | item)
        ]
