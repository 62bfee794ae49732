"""Which node can follow which, and the mistakes that a route can hold."""

from collections.abc import Iterator

from covegraph.errors import Problem, suggest
from covegraph.spec.graph_file import Entry
from covegraph.spec.node import END, Branch


def routes(entries: list[Entry]) -> dict[str, list[Branch]]:
    """Each node's branches in order. The last one always applies."""
    table = {}
    for entry, following in zip(entries, [*(e.name for e in entries[1:]), END], strict=True):
        branches = []
        for branch in [*(entry.node.next if entry.node else []), Branch(to=following)]:
            branches.append(branch)
            if branch.when is None and branch.at_most is None:
                break
        table[entry.name] = branches
    return table


def reachable(table: dict[str, list[Branch]], start: str, *, bounded: bool = True) -> set[str]:
    """The nodes after `start`. Without `bounded`, branches that have `at_most` are ignored."""
    seen: set[str] = set()
    pending = [start]
    while pending:
        for branch in table.get(pending.pop(), []):
            if branch.to not in seen and (bounded or branch.at_most is None):
                seen.add(branch.to)
                pending.append(branch.to)
    return seen


def route_problems(entries: list[Entry]) -> Iterator[Problem]:
    table = routes(entries)
    names = [*table, END]
    used = {names[0], *reachable(table, names[0])}
    for position, entry in enumerate(entries):
        what, place = f"node '{entry.path}'", entry.table.at("next")
        if entry.name not in used and used <= set(names):
            yield entry.table.place.problem(
                f"{what} is never reached. Name it in an earlier 'next', or remove it."
            )
        for branch in table[entry.name]:
            if branch.to not in names:
                yield place.problem(f"{what}: no node '{branch.to}'. {suggest(branch.to, names)}")
            elif (
                branch.at_most is None
                and names.index(branch.to) <= position
                and entry.name in reachable(table, branch.to, bounded=False)
            ):
                yield place.problem(
                    f"{what}: the loop back to '{branch.to}' is unbounded. "
                    f"Write next: {{to: {branch.to}, at_most: 3}}."
                )
