"""A graph's nodes and routes, for traces and drawings."""

from typing import Any

from covegraph.runs.trace import Outline
from covegraph.runtime.loaded import origin
from covegraph.spec.checking import Checked
from covegraph.spec.graph_file import Entry
from covegraph.spec.node import END
from covegraph.spec.routes import routes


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
