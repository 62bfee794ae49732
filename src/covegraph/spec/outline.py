"""What a compiled graph was made from, for traces and drawings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from covegraph.errors import InputError
from covegraph.models import Model
from covegraph.runs.trace import Outline
from covegraph.spec.checking import Checked
from covegraph.spec.graph_file import Entry
from covegraph.spec.node import END
from covegraph.spec.routes import routes

if TYPE_CHECKING:
    from covegraph.spec.level import Level


@dataclass(frozen=True)
class Loaded:
    checked: Checked
    models: dict[str, Model]  # the run's own, by role or name
    level: "Level"


# Keyed by the builder, which every `with_config` copy of a graph shares.
_loaded: WeakKeyDictionary[Any, Loaded] = WeakKeyDictionary()


def remember(builder: Any, loaded: Loaded) -> None:
    _loaded[builder] = loaded


def origin(graph: Any) -> Loaded:
    try:
        return _loaded[graph.builder]
    except (AttributeError, KeyError):
        raise InputError("This is not a graph from covegraph.load(). Pass one.") from None


def outline(graph: Any) -> list[Outline]:
    """The nodes of a compiled or a checked graph."""
    checked = graph if isinstance(graph, Checked) else origin(graph).checked
    return _outline(checked.graph.entries)


def _outline(entries: list[Entry]) -> list[Outline]:
    table = routes(entries) if entries else {}
    return [
        Outline(
            name=entry.name,
            kind=node.kind,
            next=["" if branch.to == END else branch.to for branch in table[entry.name]],
            optional=node.when is not None,
            blind=getattr(node, "blind", False),
            sees=list(getattr(node, "sees", [])),
            nodes=_outline(entry.children),
        )
        for entry in entries
        if (node := entry.node)
    ]
