"""Follows data through a graph before it runs: what each node reads, and what bears the draft."""

from collections import defaultdict
from dataclasses import dataclass, field

from covegraph.errors import Problem
from covegraph.spec.flow import Flow
from covegraph.spec.graph_file import Entry, Graph
from covegraph.spec.lineage import BROKEN, Lineage, Scope, meet
from covegraph.spec.node import END, Branch
from covegraph.spec.pack import Pack
from covegraph.spec.routes import route_problems, routes

_INPUTS = {"query": Lineage(), "settings": Lineage(), "documents": Lineage()}
_DRAFT = {
    "draft": Lineage(("draft",)),
    "passage": Lineage(("draft", "passage")),
    "start": Lineage(),
}


@dataclass
class GraphChecker:
    """What is learned from checking one graph with one pack."""

    graph: Graph
    pack: Pack
    problems: list[Problem] = field(default_factory=list)
    reads: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by node path
    needs: set[str] = field(default_factory=set)

    def run(self) -> None:
        entries = self.graph.entries
        scope = self.walk(
            entries, _INPUTS if "draft" in routes(entries) else _INPUTS | _DRAFT, None
        )
        if self.graph.output:
            flow = Flow(self, Entry("output", "", self.graph.table["output"], None, []), scope)
            flow.expression(self.graph.output.answer, "answer")
            flow.expression(self.graph.output.claims, "claims")

    def walk(self, entries: list[Entry], scope: Scope, outside: Scope | None) -> Scope:
        """Checks sibling nodes, and returns the variables that exist after them."""
        self.problems.extend(route_problems(entries))
        table = routes(entries)
        before = {entries[0].name: scope}
        found: dict[str, list[Problem]] = {}
        pending, mark = {entries[0].name}, len(self.problems)
        # A loop carries lineage back to earlier nodes, so go round until nothing new arrives.
        while entry := next((entry for entry in entries if entry.name in pending), None):
            pending.remove(entry.name)
            after = self._visit(entry, before[entry.name], table[entry.name], outside)
            found[entry.name], self.problems[mark:] = self.problems[mark:], []
            for branch in table[entry.name]:
                if (known := meet(before.get(branch.to, {}), after)) != before.get(branch.to):
                    before[branch.to] = known
                    pending.add(branch.to)
        self.problems.extend(problem for problems in found.values() for problem in problems)
        return before.get(END, scope | {entry.name: BROKEN for entry in entries})

    def _visit(
        self, entry: Entry, scope: Scope, branches: list[Branch], outside: Scope | None
    ) -> Scope:
        flow, value = Flow(self, entry, scope, outside), BROKEN
        if node := entry.node:
            value = node.check(flow)
            if node.when:
                flow.expression(node.when, "when")
                value = value.either(flow.expression(node.otherwise, "otherwise"))
            elif "otherwise" in node.model_fields_set and "when" not in entry.table:
                flow.problem("otherwise", "'otherwise' needs a 'when'. Add one, or remove it.")
        after = scope | {entry.name: value.shallow()}
        if entry.path == "draft":
            # Whatever leads up to the draft, such as earlier reasoning, gives it away too.
            after |= {name: Lineage(("draft", name)) for name in scope if name not in _INPUTS}
            after |= _DRAFT
        for branch in branches:
            if branch.when:
                Flow(self, entry, after, outside).expression(branch.when, "next")
        return after
