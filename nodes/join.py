from pydantic import PrivateAttr

from covegraph.claims.passages import default_unit, passage_spans
from covegraph.claims.passing import Record, records
from covegraph.errors import InputError
from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind
from covegraph.text.edits import replace_passages
from covegraph.text.lists import remove_items


@node_kind("join")
class Join(Node):
    """Put a field of every item together as text.

    Items that came from `split` go back to their places, so that layout and code stay as
    written. A passage whose field is empty, or that was filtered out, is removed.
    """

    over: Expression
    """A list."""
    field: str = "item"
    """The field that holds each item's text."""
    into: Expression = "draft"
    """The text that was split."""
    separator: str | None = None
    """Put this between the items, and ignore their places. Items with none get a comma."""

    _from_split: bool = PrivateAttr(False)

    def check(self, flow: Flow) -> Lineage:
        item = flow.expression(self.over, "over")
        part = flow.field(item, self.field, "field")
        if self.separator is None and "index" in item.fields:
            self._from_split = True
            return flow.derived(part, flow.expression(self.into, "into"))
        return flow.derived(part)

    def streams(self) -> bool:
        return self._from_split and self.over.isidentifier() and self.into == "draft"

    async def run(self, step: Step) -> str:
        items = records(step, self.over)
        if self._from_split and all("index" in item and "by" in item for item in items):
            return self._put_back(step, items)
        separator = ", " if self.separator is None else self.separator
        return separator.join(str(item[self.field]) for item in items if item.get(self.field))

    def _put_back(self, step: Step, items: list[Record]) -> str:
        text = str(step.evaluate(self.into) or "")
        by = items[0]["by"] if items else default_unit(step)
        spans = passage_spans(text, by, bool(items and items[0]["headings"]))
        old = dict(enumerate(text[start:end] for start, end in spans))
        if any(old.get(item["index"]) != item["passage"] for item in items):
            raise InputError(
                f"Node '{step.path}': its items are not from '{self.into}'. "
                "Set 'into' to the text that was split."
            )
        new = {item["index"]: str(item[self.field]) for item in items if item.get(self.field)}
        if by == "items":
            changed = {index: item for index, item in new.items() if item != old[index]}
            return remove_items(text, old.keys() - new.keys(), changed)
        return replace_passages(text, [(span, new.get(n, "")) for n, span in enumerate(spans)])
