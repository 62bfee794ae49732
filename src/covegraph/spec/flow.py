"""Follows data through a graph before it runs: what each node reads, and what bears the draft."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import get_args, get_type_hints

from covegraph.errors import CoveError, Problem, SpecError, suggest
from covegraph.models import Reply
from covegraph.spec.graph_file import Entry, Graph
from covegraph.spec.lineage import Lineage, derived
from covegraph.spec.node import END, Branch, Node
from covegraph.spec.pack import Pack
from covegraph.spec.registry import Parser, Unreadable, parsers
from covegraph.spec.routes import route_problems, routes
from covegraph.spec.sandbox import compile_expression
from covegraph.spec.yaml_file import Place

Scope = dict[str, Lineage]
DRAFT = Lineage(("draft",))


@dataclass
class Survey:
    """What is learned from checking one graph with one pack."""

    graph: Graph
    pack: Pack
    problems: list[Problem] = field(default_factory=list)
    reads: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by node path

    def run(self) -> None:
        entries = self.graph.entries
        scope = {"query": Lineage(), "settings": Lineage(), "documents": Lineage()}
        if "draft" not in routes(entries):
            scope |= _draft_variables()
        scope = self.walk(entries, scope, None)
        if self.graph.output:
            flow = Flow(self, Entry("output", "", self.graph.table["output"], None, []), scope)
            flow.expression(self.graph.output.answer, "answer")
            flow.expression(self.graph.output.claims, "claims")

    def walk(self, entries: list[Entry], scope: Scope, outside: Scope | None) -> Scope:
        """Checks sibling nodes, and returns the variables that exist after them."""
        self.problems.extend(route_problems(entries))
        table = routes(entries)
        before = {entries[0].name: scope}
        # A loop carries lineage back to earlier nodes, so go round until nothing new arrives.
        for _ in range(len(entries) + 1):
            known, mark = dict(before), len(self.problems)
            for entry in entries:
                if entry.name in before:
                    after = self._visit(entry, before[entry.name], table[entry.name], outside)
                    for branch in table[entry.name]:
                        before[branch.to] = _meet(before.get(branch.to, {}), after)
            goes_back = any(b.at_most for branches in table.values() for b in branches)
            if before == known or not goes_back:
                break
            del self.problems[mark:]
        return before.get(END, scope | {entry.name: Lineage() for entry in entries})

    def _visit(
        self, entry: Entry, scope: Scope, branches: list[Branch], outside: Scope | None
    ) -> Scope:
        flow, node, value = Flow(self, entry, scope, outside), entry.node, Lineage()
        if node:
            value = node.check(flow)
            if node.when:
                flow.expression(node.when, "when")
                value = value.either(flow.expression(node.otherwise, "otherwise"))
        after = scope | {entry.name: value}
        if entry.path == "draft":
            # Whatever the draft was made from, such as earlier reasoning, gives it away too.
            sources = self.reads[entry.path] & {e.name for e in self.graph.entries}
            after |= {name: Lineage(("draft", name)) for name in sources} | _draft_variables()
        for branch in branches:
            if branch.when:
                Flow(self, entry, after, outside).expression(branch.when, "next")
        return after


def _draft_variables() -> Scope:
    return {"draft": DRAFT, "passage": derived("passage", [DRAFT]), "start": Lineage()}


def _meet(one: Scope, other: Scope) -> Scope:
    return one | other | {name: one[name].either(other[name]) for name in one if name in other}


@dataclass
class Flow:
    """What a node's `check` is given, to declare what it reads and to report mistakes."""

    survey: Survey
    entry: Entry
    scope: Scope
    outside: Scope | None = None  # in a blind branch, the variables that it is cut off from

    @property
    def pack(self) -> Pack:
        return self.survey.pack

    def problem(self, key: str | Place, message: str) -> None:
        place = key if isinstance(key, Place) else self.entry.table.at(key)
        what = f"node '{self.entry.path}'" if self.entry.path else "output"
        self.survey.problems.append(place.problem(f"{what}: {message}"))

    def derived(self, *sources: Lineage, fields: Iterable[str] = ()) -> Lineage:
        """The lineage of a value made from `sources`. Name its `fields` if it holds records."""
        lineage = derived(self.entry.name, sources)
        return lineage.plus(dict.fromkeys(fields, lineage))

    def variable(self, name: str, key: str | Place = "kind") -> Lineage:
        self.survey.reads[self.entry.path].add(name)
        if name in self.scope:
            return self.scope[name]
        if self.outside is None or name not in self.outside:
            remedy = suggest(name, self.scope)
            self.problem(key, f"reads '{name}', which nothing before it writes. {remedy}")
        elif self.outside[name].leak:
            self.leak(key, name, self.outside[name])
        else:
            self.problem(key, f"is blind and reads '{name}'. Add it to the map's 'sees'.")
        return Lineage()

    def leak(self, key: str | Place, name: str, lineage: Lineage) -> None:
        path = " -> ".join(dict.fromkeys([*lineage.leak, name]))
        self.problem(
            key,
            f"the draft would leak into a blind branch: {path}. "
            f"Remove '{name}', or set 'blind: false' on the map if it must see the draft.",
        )

    def expression(self, source: str, key: str, given: Mapping[str, Lineage] = {}) -> Lineage:
        """`given` holds variables that the node itself will supply."""
        names = sorted(compile_expression(source)[1])
        sources = [given[name] if name in given else self.variable(name, key) for name in names]
        if names == [source.strip()]:
            return sources[0]
        # An expression may pick or reorder records, so their fields stay known, but none is clean.
        fields = [name for lineage in sources for name in lineage.all_fields()]
        return self.derived(*sources, fields=[*fields, "item"] if fields else [])

    def template(
        self,
        name: str,
        key: str = "template",
        given: Mapping[str, Lineage] = {},
        parse: str | None = None,
    ) -> Lineage:
        if name not in self.pack.files:
            remedy = suggest(name, self.pack.files)
            self.problem(key, f"pack '{self.pack.name}' has no template '{name}'. {remedy}")
            return Lineage()
        try:
            template = self.pack.template(name)
        except SpecError as error:
            self.survey.problems.extend(error.problems)
            return Lineage()
        reads: dict[str, str | Place] = dict(template.reads)
        parse = parse or template.parser or "text"
        if parse in parsers():
            reads = dict.fromkeys(parsers()[parse].reads, key) | reads
            self.survey.problems.extend(self._example_problems(name, parse, parsers()[parse]))
        else:
            self.problem("parse", f"unknown parser '{parse}'. {suggest(parse, parsers())}")
        sources = [given[n] if n in given else self.variable(n, at) for n, at in reads.items()]
        return self.derived(*sources, fields=parsers()[parse].fields if parse in parsers() else ())

    def parser(self, template: str, parse: str | None) -> Parser | None:
        """The parser that will read the template's replies, unless something is wrong."""
        try:
            named = self.pack.template(template).parser if template in self.pack.files else None
        except SpecError:
            return None
        return parsers().get(parse or named or "text")

    def fields(self) -> Iterator[Lineage]:
        """Checks each `Expression` and `TemplateName` field that the kind adds."""
        node = self.entry.node
        for key, hint in get_type_hints(type(node), include_extras=True).items():
            if key in Node.model_fields or (value := getattr(node, key, None)) is None:
                continue
            marks = [mark for part in (hint, *get_args(hint)) for mark in get_args(part)]
            if "expression" in marks:
                yield self.expression(value, key)
            elif "template" in marks:
                yield self.template(value, key)

    def branch(self, item: Lineage) -> Scope:
        """Checks a sub-graph that sees its item's fields and all variables.

        Returns the lineage of what its nodes write.
        """
        written = self._walk(self.scope | self.fields_of(item), self.outside)
        for child in self.entry.children:
            self.survey.reads[self.entry.path] |= self.survey.reads[child.path]
        return written

    def blind_branch(self, sees: list[str], item: Lineage) -> Scope:
        """The same for a sub-graph that gets only `sees`."""
        outside = (self.outside or {}) | self.scope | self.fields_of(item)
        return self._walk(dict.fromkeys([*sees, "settings"], Lineage()), outside)

    def fields_of(self, item: Lineage) -> Scope:
        """The variables that an item brings. One without known fields is just `item`."""
        return dict(item.fields) or {"item": item}

    def _walk(self, scope: Scope, outside: Scope | None) -> Scope:
        children = self.entry.children
        if not children:
            self.problem("nodes", "'nodes' is empty. Add the steps of a branch.")
            return {}
        after = self.survey.walk(children, scope, outside)
        return {child.name: after.get(child.name, Lineage()) for child in children}

    def _example_problems(self, name: str, parse: str, parser: Parser) -> Iterable[Problem]:
        template = self.pack.template(name)
        for example in template.examples:
            variables = {"settings": self.survey.graph.settings, "start": 0, **example}
            try:
                template.render(variables)
                if all(needed in variables for needed in parser.reads):
                    parser.parse(Reply(example["reply"].strip()), variables)
            except CoveError as error:
                yield example.place.problem(f"this example does not fit {error}")
            except Unreadable as error:
                yield example.at("reply").problem(
                    f"parser '{parse}' cannot read this example's reply. Write {error}."
                )
