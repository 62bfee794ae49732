from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind
from covegraph.text.edits import replace_passages

from .map import records


@node_kind("join")
class Join(Node):
    """Put a field of every item together as text.

    Items that came from `split` go back to their places in the draft, so that layout and code
    stay as written. An item whose field is empty is left out.
    """

    over: Expression
    """A list."""
    field: str = "item"
    """The field that holds each item's text."""
    separator: str = ", "
    """What goes between items that have no place in the draft."""

    def check(self, flow: Flow) -> Lineage:
        item = flow.expression(self.over, "over")
        part = flow.expression(self.field, "field", given=flow.fields_of(item))
        return flow.derived(part, *([flow.variable("draft")] if "start" in item.fields else []))

    async def run(self, step: Step) -> str:
        items = records(step, self.over)
        texts = [str(item.get(self.field) or "") for item in items]
        if "draft" in step.variables and all("start" in item for item in items):
            spans = [(item["start"], item["start"] + len(item["passage"])) for item in items]
            return replace_passages(step.variables["draft"], list(zip(spans, texts, strict=True)))
        return self.separator.join(filter(None, texts))
