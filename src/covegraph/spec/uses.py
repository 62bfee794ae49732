"""What a template or expression uses, read from its syntax tree without running it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from jinja2 import TemplateSyntaxError, meta, nodes
from jinja2.visitor import NodeTransformer

from covegraph.spec.yaml_file import Place


@dataclass
class Uses:
    variables: dict[str, Place] = field(default_factory=dict)  # those needed from outside
    settings: dict[str, Place] = field(default_factory=dict)  # those read with no default
    printed: set[str] = field(default_factory=set)  # variables that are written out as they are
    looped: set[str] = field(default_factory=set)  # variables that are looped over as they are
    keys: set[str] = field(default_factory=set)  # of the mappings that it spells out
    includes: set[str] = field(default_factory=set)


def uses_of(
    tree: nodes.Template, file: str, include: Callable[[str, Place], Uses] | None = None
) -> Uses:
    """`include` gives the uses of another file of the pack. The tree is used up."""
    uses = Uses()
    inherited: dict[str, Place] = {}

    class Includes(NodeTransformer):
        """Puts in place of an include the variables that it reads there."""

        def generic_visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
            if not isinstance(
                node, nodes.Include | nodes.Extends | nodes.Import | nodes.FromImport
            ):
                return super().generic_visit(node)
            target = getattr(node.template, "value", None)
            if not (include and isinstance(target, str)):
                message = "a computed include cannot be checked for leaks. Name a file in quotes."
                raise TemplateSyntaxError(message, node.lineno, filename=file)
            inner = include(target, Place(file, node.lineno))
            inherited.update(inner.variables)
            uses.settings |= inner.settings
            uses.printed |= inner.printed
            uses.looped |= inner.looped
            uses.includes |= {target, *inner.includes}
            reads = [nodes.ExprStmt(nodes.Name(name, "load")) for name in inner.variables]
            if isinstance(node, nodes.Extends):  # the layout runs last
                last.extend(reads)
                return node
            return [*reads, node]

    last: list[nodes.Node] = []
    Includes().visit(tree)
    tree.body += last
    # Jinja also reports a name that every arm of an `if` sets.
    free = {n for n in meta.find_undeclared_variables(tree) if not _set_before_use(tree.body, n)}
    for use in tree.find_all(nodes.Name):
        if use.name in free and use.ctx == "load":
            place = Place(file, use.lineno) if use.lineno else inherited[use.name]
            uses.variables.setdefault(use.name, place)
    _note_details(tree, file, uses)
    return uses


def _note_details(tree: nodes.Template, file: str, uses: Uses) -> None:
    guarded = {
        getattr(node.node, "attr", None)
        for node in tree.find_all((nodes.Filter, nodes.Test))
        if isinstance(node, nodes.Filter | nodes.Test) and node.name in ("default", "d", "defined")
    }
    for read in tree.find_all(nodes.Getattr):
        if _name(read.node) == "settings" and read.attr not in {*guarded, "get", "items"}:
            uses.settings.setdefault(read.attr, Place(file, read.lineno))
    rebound = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    uses.printed |= {_name(part) for out in tree.find_all(nodes.Output) for part in out.nodes}
    uses.looped |= {_name(loop.iter) for loop in tree.find_all(nodes.For)}
    uses.printed -= rebound
    uses.looped -= rebound
    pairs = tree.find_all(nodes.Pair)
    uses.keys = {str(pair.key.value) for pair in pairs if isinstance(pair.key, nodes.Const)}


def _name(node: nodes.Node) -> str:
    return node.name if isinstance(node, nodes.Name) else ""


def _set_before_use(body: list[nodes.Node], name: str) -> bool:
    def mentions(node: nodes.Node, context: str) -> bool:
        found = [node, *node.find_all(nodes.Name)]
        return any(isinstance(n, nodes.Name) and (n.name, n.ctx) == (name, context) for n in found)

    for statement in body:
        if isinstance(statement, nodes.If):
            arms = [statement, *statement.elif_]
            bodies = [*(arm.body for arm in arms), statement.else_]
            tests_read_it = any(mentions(arm.test, "load") for arm in arms)
            if not tests_read_it and all(_set_before_use(arm, name) for arm in bodies):
                return True
        if mentions(statement, "load"):
            return False
        if isinstance(statement, nodes.Assign | nodes.AssignBlock) and mentions(statement, "store"):
            return True
    return False
