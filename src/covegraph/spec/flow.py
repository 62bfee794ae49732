"""What a node's `check` is given, to declare what it reads and to report mistakes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, get_args, get_type_hints

from covegraph.errors import CoveError, Problem, SpecError, suggest
from covegraph.spec.examples import example_problems
from covegraph.spec.graph_file import Entry, Graph
from covegraph.spec.lineage import BROKEN, Lineage, Scope, derived, meet
from covegraph.spec.node import Node
from covegraph.spec.pack import Pack
from covegraph.spec.registry import Parser, parsers
from covegraph.spec.sandbox import compile_expression, evaluate
from covegraph.spec.uses import Uses
from covegraph.spec.yaml_file import Place

_ANY = "*"  # in the scope of a branch that a mistake may have left without a variable


class Checker(Protocol):
    """The check of the whole graph, to which each node's `Flow` adds."""

    graph: Graph
    pack: Pack
    problems: list[Problem]
    reads: dict[str, set[str]]
    needs: set[str]

    def walk(self, entries: list[Entry], scope: Scope, outside: Scope | None) -> Scope: ...


@dataclass
class Flow:
    """Each `key` is the YAML key at which a problem is reported."""

    checker: Checker
    entry: Entry
    scope: Scope
    outside: Scope | None = None  # in a blind branch, the variables that it is cut off from
    only: list[str] | None = None  # all that a blind template is given

    @property
    def pack(self) -> Pack:
        return self.checker.pack

    def problem(self, key: str | Place, message: str) -> None:
        place = key if isinstance(key, Place) else self.entry.table.at(key)
        what = f"node '{self.entry.path}'" if self.entry.path else "output"
        self.checker.problems.append(place.problem(f"{what}: {message}"))

    def derived(self, *sources: Lineage, fields: Iterable[str] = ()) -> Lineage:
        """The lineage of a value made from `sources`. Name its `fields` if it holds records."""
        lineage = derived(self.entry.name, sources)
        return lineage.plus(dict.fromkeys(fields, lineage))

    def variable(self, name: str, key: str | Place = "kind") -> Lineage:
        self.checker.reads[self.entry.path].add(name)
        if name in self.scope:
            return self.scope[name]
        if self.only:
            self.problem(key, f"is blind, so it cannot read '{name}'. Use {', '.join(self.only)}.")
        elif self.outside and name in self.outside and self.outside[name].leak:
            self._leak(key, name, self.outside[name])
        elif _ANY in self.scope:
            pass  # an earlier problem explains it
        elif self.outside and name in self.outside:
            self.problem(key, f"is blind and reads '{name}'. Add it to the map's 'sees'.")
        else:
            remedy = suggest(name, self.scope)
            self.problem(key, f"reads '{name}', which nothing before it writes. {remedy}")
        return BROKEN

    def expression(self, source: str, key: str, given: Mapping[str, Lineage] = {}) -> Lineage:
        """`given` holds variables that the node itself will supply."""
        uses = compile_expression(source)[1]
        sources = self._read(dict.fromkeys(uses.variables, key), given)
        self._settings(dict.fromkeys(uses.settings, key))
        if list(sources) == [source.strip()]:
            return sources[source.strip()]
        # An expression may pick or reorder records, so their fields stay known, but none is clean.
        fields = {*uses.keys, *(name for part in sources.values() for name in part.all_fields())}
        return self.derived(*sources.values(), fields=sorted({*fields, "item"} if fields else ()))

    def template(
        self,
        name: str,
        key: str = "template",
        given: Mapping[str, Lineage] = {},
        parse: str | None = None,
        options: Mapping[str, Any] = {},
    ) -> Lineage:
        """`options` are variables of the parser's that the node's own keys fix."""
        if name not in self.pack.files:
            close = suggest(name, self.pack.files)
            self.problem(key, f"pack '{self.pack.name}' has no template '{name}'. {close}")
            return BROKEN
        try:
            template = self.pack.template(name)
        except SpecError as error:
            self.checker.problems.extend(error.problems)
            return BROKEN
        parser = self.parser(name, parse)
        reads = {name: key for name in (parser.reads if parser else ()) if name not in options}
        sources = self._read({**reads, **template.uses.variables}, given)
        self._settings(template.uses.settings)
        self._shapes(name, key, template.uses, sources)
        if parse and not parser:
            self.problem("parse", f"unknown parser '{parse}'. {suggest(parse, parsers())}")
        elif not any(source is BROKEN for source in sources.values()):
            fixed = {"settings": self.checker.graph.settings, **options}
            self.checker.problems.extend(example_problems(template, parse, fixed))
        return self.derived(*sources.values(), fields=parser.fields) if parser else BROKEN

    def blind_template(self, name: str, key: str, given: Mapping[str, Lineage]) -> Lineage:
        """The same for `step.ask(..., blind=True)`: it may read `given`, and nothing else."""
        scope = {"settings": Lineage(), **given}
        return replace(self, scope=scope, outside=None, only=list(given)).template(name, key)

    def needs(self, what: Literal["evidence", "judge"]) -> None:
        """Declares that the node uses the run's own, unless a setting turns the node off."""
        when = self.entry.node and self.entry.node.when
        if when and set(compile_expression(when)[1].variables) <= {"settings"}:
            with suppress(CoveError):  # which the check of `when` reports
                if not evaluate(when, {"settings": self.checker.graph.settings}):
                    return
        self.checker.needs.add(what)

    def parser(self, template: str, parse: str | None) -> Parser | None:
        """The parser that will read the template's replies, unless something is wrong."""
        try:
            named = self.pack.template(template).parser if template in self.pack.files else None
        except SpecError:
            return None
        return parsers().get(parse or named or "text")

    def fields(self) -> Iterator[Lineage]:
        """Checks each `Expression` and `TemplateName` that the kind adds, alone or in a list."""
        node = self.entry.node
        for key, hint in get_type_hints(type(node), include_extras=True).items():
            if key in Node.model_fields or (value := getattr(node, key, None)) is None:
                continue
            many = value.values() if isinstance(value, dict) else value
            for one in many if isinstance(value, dict | list) else [value]:
                if _is_marked(hint, "expression"):
                    yield self.expression(one, key)
                elif _is_marked(hint, "template"):
                    yield self.template(one, key)

    def fields_of(self, item: Lineage) -> Scope:
        """The variables that an item brings. One without known fields is just `item`."""
        return (dict(item.fields) or {"item": item}) | ({_ANY: BROKEN} if item.broken else {})

    def field(self, item: Lineage, name: str, key: str) -> Lineage:
        """One field of an item."""
        if name not in (fields := self.fields_of(item)) and not item.broken:
            self.problem(key, f"the items have no field '{name}'. {suggest(name, fields)}")
        return fields.get(name, BROKEN)

    def branch(self, item: Lineage) -> Scope:
        """Checks a sub-graph that sees its item's fields and all variables.

        Returns the lineage of what its nodes write.
        """
        # Where an item lacks a field, a variable of that name shows through.
        written = self._walk(meet(self.scope, self.fields_of(item)), self.outside)
        for child in self.entry.children:
            self.checker.reads[self.entry.path] |= self.checker.reads[child.path]
        return written

    def blind_branch(self, sees: list[str], item: Lineage, together: bool = False) -> Scope:
        """The same for a sub-graph that gets only `sees`, none of which may bear the draft."""
        fields = self.fields_of(item)
        outside = (self.outside or {}) | self.scope | fields
        scope = {"settings": Lineage()}
        for name in sees:
            lineage = fields.get(name) or (self.variable(name) if name in self.scope else BROKEN)
            if lineage.leak:
                self._leak("sees", name, lineage)
            elif name not in fields | self.scope and _ANY not in outside:
                clean = [n for n, known in (self.scope | fields).items() if not known.leak]
                self.problem(
                    "sees", f"sees '{name}', which nothing provides. {suggest(name, clean)}"
                )
                scope[_ANY] = BROKEN
            if together and name in fields:
                lineage = Lineage(shape="list")
            elif name == "question" and name in fields:
                lineage = Lineage(shape="text")
            scope[name] = BROKEN if lineage.leak else lineage
        return self._walk(scope, outside)

    def _walk(self, scope: Scope, outside: Scope | None) -> Scope:
        children = self.entry.children
        if not children:
            self.problem("nodes", "'nodes' is empty. Add the steps of a branch.")
            return {}
        # A branch that fails hands back its variables as they were.
        after = meet(scope, self.checker.walk(children, scope, outside))
        return {child.name: after.get(child.name, BROKEN) for child in children}

    def _read(self, places: Mapping[str, str | Place], given: Mapping[str, Lineage]) -> Scope:
        if _ANY in given:
            return {name: self.scope.get(name, BROKEN) for name in places}
        return {name: given.get(name) or self.variable(name, at) for name, at in places.items()}

    def _settings(self, places: Mapping[str, str | Place]) -> None:
        for name, place in places.items():
            if name not in (known := self.checker.graph.settings):
                self.problem(place, f"no setting '{name}'. Add it. {suggest(name, known)}".strip())

    def _shapes(self, template: str, key: str, uses: Uses, sources: Scope) -> None:
        for name, lineage in sources.items():
            if lineage.shape == "list" and name in uses.printed:
                self.problem(
                    key,
                    f"{template} prints '{name}', which 'together' makes a list. "
                    "Loop over it, as answer_all.j2 does.",
                )
            elif lineage.shape == "text" and name in uses.looped:
                self.problem(
                    key,
                    f"{template} loops over '{name}', which is one text. "
                    "Set 'together: true' on the map.",
                )

    def _leak(self, key: str | Place, name: str, lineage: Lineage) -> None:
        path = " -> ".join(dict.fromkeys([*lineage.leak, name]))
        self.problem(
            key,
            f"the draft would leak into a blind branch: {path}. "
            f"Remove '{name}', or set 'blind: false' on the map if it must see the draft.",
        )


def _is_marked(hint: Any, mark: str) -> bool:
    return hint == mark or any(_is_marked(part, mark) for part in get_args(hint))
