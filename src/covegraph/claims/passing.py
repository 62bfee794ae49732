"""A list of records, as node kinds take it and pass it on."""

from typing import Any

from pydantic import model_validator

from covegraph.errors import InputError
from covegraph.extend import Expression, Flow, Lineage, Node, Step

Record = dict[str, Any]


def records(step: Step, over: str) -> list[Record]:
    """The list that an expression gives. An item that is no record becomes {item: ...}."""
    items = step.evaluate(over) or []
    if not isinstance(items, list | tuple):
        raise InputError(f"Node '{step.path}': '{over}' is not a list. Split or parse it first.")
    return [item if isinstance(item, dict) else {"item": item} for item in items]


class Passing(Node):
    """A kind that adds to the records of a list. Skipped, it passes them on as they are."""

    over: Expression
    """A list, most often of claims."""

    @model_validator(mode="before")
    @classmethod
    def _skipping_loses_none(cls, keys: Any) -> Any:
        return {"otherwise": keys["over"], **keys} if {"when", "over"} <= keys.keys() else keys


class OverPassages(Passing):
    """A kind that takes the passages of a map, each with its decided claims."""

    field: str = "claims"
    """`over` is a map over a `split`. This is the node of its branch that holds the claims."""

    def check(self, flow: Flow) -> Lineage:
        passages = flow.expression(self.over, "over")
        require(flow, passages, "over", "passage", "a 'split'")
        require(flow, flow.field(passages, self.field, "field"), "field", "verdict", "a 'decide'")
        return passages


def require(flow: Flow, claims: Lineage, key: str, field: str, writer: str) -> None:
    if field not in claims.fields and not claims.broken:
        flow.problem(key, f"these records have no '{field}'. Name a node that follows {writer}.")
