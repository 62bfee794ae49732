"""The edges of an outline, and which of them a run took."""

from dataclasses import dataclass, field

from covegraph.runs.trace import Outline, Trace

START, END = "(start)", ""
Edge = tuple[str, str]


def edges(nodes: list[Outline]) -> list[Edge]:
    """The edges between sibling nodes, from `START` to `END`."""
    onward = [(node.name, target) for node in nodes for target in dict.fromkeys(node.next)]
    return [(START, nodes[0].name), *onward] if nodes else []


def edge_id(prefix: str, source: str, target: str) -> str:
    return f"{prefix}{source}>{target}"


@dataclass
class Route:
    taken: list[str] = field(default_factory=list)  # by `edge_id`
    branches: dict[str, int] = field(default_factory=dict)  # each map's fan-out, by dotted path


def route(trace: Trace) -> Route:
    """Work out the path from how often each node ran."""
    found = Route()

    def follow(nodes: list[Outline], prefix: str, entries: int) -> None:
        visits = {node.name: trace.visits.get(prefix + node.name, 0) for node in nodes}
        ends = {START: entries, END: entries if trace.result or prefix else 0}
        # Every entry passes the first node, even where a given draft means that it does not run.
        first = {node.name: max(visits[node.name], entries) for node in nodes[:1]}
        taken = _taken(nodes, visits | ends | first)
        found.taken += [edge_id(prefix, *edge) for edge in taken]
        for node in nodes:
            if node.nodes and visits[node.name]:
                path = prefix + node.name
                found.branches[path] = _branches(trace, path, node.nodes)
                follow(node.nodes, f"{path}.", found.branches[path])

    follow(trace.outline, "", 1)
    return found


def _taken(nodes: list[Outline], visits: dict[str, int]) -> list[Edge]:
    """The edges between nodes that were reached, except those that the counts rule out."""
    links = edges(nodes)
    reached = {name for name, count in visits.items() if count}
    for node in nodes:  # the path also runs through a node that its `when` skipped
        if node.optional and any(a in reached and b == node.name for a, b in links):
            reached.add(node.name)
    counted = visits.keys() - {node.name for node in nodes if node.optional}
    uses = _uses(links, {name: visits[name] for name in sorted(counted)})
    return [link for link in links if set(link) <= reached and uses.get(link) != 0]


def _uses(links: list[Edge], visits: dict[str, int]) -> dict[Edge, int]:
    """A node's incoming edges add up to its visits, as do its outgoing ones. Solve what can be."""
    sums = [
        ([link for link in links if link[side] == name], total)
        for side in (1, 0)
        for name, total in visits.items()
    ]
    uses: dict[Edge, int] = {}
    while True:
        solved = len(uses)
        for group, total in sums:
            unknown = [link for link in group if link not in uses]
            left = max(0, total - sum(uses.get(link, 0) for link in group))
            if len(unknown) == 1 or not left:
                uses |= dict.fromkeys(unknown, left)
        if len(uses) == solved:
            return uses


def _branches(trace: Trace, path: str, nodes: list[Outline]) -> int:
    """Each branch runs its first node once, unless that is optional or in a loop."""
    first = nodes[0]
    if not first.optional and not any(first.name in node.next for node in nodes):
        return trace.visits.get(f"{path}.{first.name}", 0)
    depth = path.count(".") + 1
    inside = [call for call in trace.calls if call.node.startswith(f"{path}.")]
    return len({tuple(call.branch[:depth]) for call in inside})
