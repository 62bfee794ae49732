from pydantic import PrivateAttr

from covegraph.claims.passing import Record, records
from covegraph.extend import Expression, Fanout, Flow, Lineage, Step, node_kind
from covegraph.results import made_by


@node_kind("map")
class Map(Fanout):
    """Run a sub-graph on every item in parallel. Each item gains what its branch wrote.

    A blind branch is skipped, and its nodes give null, if something that it `sees` is null.
    """

    over: Expression
    """A list. A branch reads an item's fields as variables, or a plain item as `item`."""
    together: bool = False
    """Give one blind branch all items: it sees each field as a list, and writes lists."""

    # Only the fields that `check` knew of reach a branch, so none can pose as a clean variable.
    _fields: set[str] = PrivateAttr(default_factory=set)

    def check(self, flow: Flow) -> Lineage:
        item = flow.expression(self.over, "over")
        self._fields.update(item.fields)
        item = item if item.fields else item.plus({"item": item})
        if not self.blind:
            if self.sees or self.together:
                flow.problem("blind", "'sees' and 'together' are for blind maps. Remove them.")
            return item.plus(flow.branch(item))
        if not self.sees:
            flow.problem("kind", "is blind, so add 'sees: [question]', or set 'blind: false'.")
            return item.plus(flow.branch(item))
        return item.plus(flow.blind_branch(self.sees, item, self.together))

    def streams(self) -> bool:
        return not self.together and "|" not in self.over  # a filter may reorder the items

    def branches(self, step: Step) -> list[Record]:
        views = [view for view in self._views(step) if view is not None]
        if self.together and views:
            names = views[0].keys() & (self._fields or {"item"})
            return [views[0] | {name: [view[name] for view in views] for name in names}]
        return views

    def gather(self, step: Step, results: list[Record]) -> list[Record]:
        views, calls = self._views(step), step.branch_calls
        if self.together and results:
            results, calls = [_nth(results[0], n) for n in range(len(views))], calls * len(views)
        written, skipped = zip(results, calls, strict=True), dict.fromkeys(self.nodes)
        return [
            item | skipped if view is None else _gained(item, *next(written))
            for item, view in zip(records(step, self.over), views, strict=True)
        ]

    def _views(self, step: Step) -> list[Record | None]:
        known, items = self._fields, records(step, self.over)
        if not known:
            known, items = {"item"}, [{"item": item} | item for item in items]
        if not self.blind:
            return [{name: item[name] for name in item if name in known} for item in items]
        views = [
            {name: (item if name in known else step.variables).get(name) for name in self.sees}
            for item in items
        ]
        return [None if None in view.values() else view for view in views]


def _gained(item: Record, written: Record, calls: list[str]) -> Record:
    is_claim = item.keys() & {"claim", "statement", "question"}
    return (made_by(item, written, calls) if is_claim else item) | written


def _nth(result: Record, n: int) -> Record:
    return {
        name: next(iter(value[n : n + 1]), None) if isinstance(value, list) else value
        for name, value in result.items()
    }
