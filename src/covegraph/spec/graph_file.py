"""Reads a graph's YAML file, with everything that it extends, into nodes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from covegraph.errors import InputError, Problem, SpecError, suggest
from covegraph.spec.locate import find_graph
from covegraph.spec.node import END, Expression, Fanout, Node
from covegraph.spec.registry import kinds
from covegraph.spec.sandbox import GLOBALS
from covegraph.spec.validation import Fields, validate
from covegraph.spec.yaml_file import Table, read_yaml

# Variables that a run supplies, and words that Jinja would not read as variables.
RESERVED = {END, "query", "settings", "documents", "passage", "start", "note", *GLOBALS}
RESERVED |= {"true", "false", "none", "True", "False", "None", "not", "loop", "self"}
_SETTING = re.compile(r"\$\{(\w+)\}")


class Output(Fields):
    answer: Expression
    """The final answer."""
    claims: Expression = "[]"
    """The list of claims."""


class GraphFile(Fields):
    """A Chain-of-Verification variant."""

    version: Literal[1] = 1
    """The version of this file's format."""
    description: str = ""
    """One line, which `cove list` shows."""
    extends: str | None = None
    """A built-in graph or a file. This file then states only what differs."""
    task: str | None = None
    """The pack to use when the caller names none."""
    settings: dict[str, bool | int | float | str] = Field(default={})
    """Values that callers can override. Use them as ${name}, or settings.name in Jinja."""
    nodes: dict[str, Any] = Field(min_length=1)
    """The steps by name, in the order they run."""
    output: dict[str, Any]
    """Expressions for the result's `answer` and `claims`, unless `extends` supplies them."""


@dataclass
class Entry:
    """A node as its file has it. `node` is None if it has mistakes."""

    name: str
    path: str  # dotted, through the enclosing maps
    table: Table
    node: Node | None
    children: list["Entry"]


@dataclass
class Graph:
    name: str
    description: str
    table: Table
    settings: dict[str, Any]
    entries: list[Entry]
    output: Output | None


def read_graph(
    path: Path, overrides: Mapping[str, Any], wishes: Mapping[str, Any], problems: list[Problem]
) -> Graph:
    """`overrides` must be settings of the graph. `wishes` apply only if they are."""
    table = _with_ancestors(path, problems, [])
    file = validate(GraphFile, table, problems)
    if file is None:
        raise SpecError(problems)
    if "settings" not in file.model_fields_set and "settings" in table:
        raise SpecError(problems)  # every use of a setting would be reported too
    wished = {name: value for name, value in wishes.items() if name in file.settings}
    settings = _override(file.settings, {**wished, **overrides}, path)
    return Graph(
        name=path.resolve().parent.name if path.stem == "graph" else path.stem,
        description=file.description,
        table=table,
        settings=settings,
        entries=_entries(table["nodes"], "", settings, problems),
        output=validate(Output, table["output"], problems, "output: "),
    )


def _with_ancestors(path: Path, problems: list[Problem], children: list[Path]) -> Table:
    table = read_yaml(path, problems)
    if not isinstance(table.get("extends"), str):
        return table
    lineage = [*children, path.resolve()]
    try:
        parent = find_graph(table["extends"], path.parent)
        if parent.resolve() in lineage:
            raise InputError("the graph extends itself. Name another graph.")
    except InputError as error:
        raise SpecError([*problems, table.at("extends").problem(str(error))]) from None
    base = _with_ancestors(parent, problems, lineage)
    problems.extend(_changes_of_sort(base.get("settings"), table.get("settings")))
    return _merge(base, table)


def _changes_of_sort(old: Any, new: Any) -> Iterator[Problem]:
    """A number in quotes would pass every check, and fail in mid-run."""
    if isinstance(old, Table) and isinstance(new, Table):
        for name, value in new.items():
            if isinstance(value, str) and _sort(old.get(name)) != _sort(value):
                wanted = f"Give {_sort(old[name])}, without quotes."
                yield new.at(name).problem(f"setting '{name}' is {value!r}. {wanted}")


def _merge(base: Table, changes: Table) -> Table:
    """`null` removes a key, a node of another kind replaces the old, and `after` places a node."""
    merged = Table(changes.place)
    for key, value in base.items():
        merged.put(key, value, base.at(key))
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(old, Table) and isinstance(value, Table):
            same_kind = value.get("kind", old.get("kind")) == old.get("kind")
            value = _merge(old, value) if same_kind else value
        merged.put(key, value, changes.at(key))
        if value is None:
            del merged[key]
        elif isinstance(value, Table) and str(value.get("after")) in merged.keys() - {key}:
            names = [name for name in merged if name != key]
            for name in [key, *names[names.index(value.pop("after")) + 1 :]]:
                merged[name] = merged.pop(name)
    return merged


def _override(defaults: dict[str, Any], overrides: Mapping[str, Any], path: Path) -> dict[str, Any]:
    for name, value in overrides.items():
        if name not in defaults:
            raise InputError(f"{path.stem} has no setting '{name}'. {suggest(name, defaults)}")
        if _sort(value) != _sort(defaults[name]):
            raise InputError(f"Setting '{name}' is {value!r}. Give {_sort(defaults[name])}.")
    return {**defaults, **overrides}


def _sort(value: Any) -> str:
    if isinstance(value, bool):
        return "true or false"
    return "a number" if isinstance(value, int | float) else "a word"


def _entries(
    nodes: Table, prefix: str, settings: dict[str, Any], problems: list[Problem]
) -> list[Entry]:
    entries = []
    for name, written in nodes.items():
        what = f"node '{prefix}{name}': "
        table = Table(nodes.at(name))
        if (
            name in RESERVED
            or (prefix and name == "draft")
            or not re.fullmatch(r"[^\W\d_]\w*", name)
        ):
            message = f"that name is reserved or no plain word. Try '{_plain(name)}_step'."
            problems.append(table.place.problem(what + message))
        for key, value in written.items() if isinstance(written, Table) else []:
            try:
                filled = value if key == "nodes" else _fill(value, settings)
                table.put(key, filled, written.at(key))
            except KeyError as error:
                message = f"no setting {error}. Add it to 'settings'."
                problems.append(written.at(key).problem(what + message))
        node = _node(name, table, nodes, what, problems)
        children = []
        if isinstance(node, Fanout):
            children = _entries(table["nodes"], f"{prefix}{name}.", settings, problems)
        entries.append(Entry(name, prefix + name, table, node, children))
    return entries


def _plain(name: str) -> str:
    return re.sub(r"\W+", "_", name).lstrip("_0123456789") or "my"


def _fill(value: Any, settings: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_fill(part, settings) for part in value]
    if isinstance(value, dict):
        return {key: _fill(part, settings) for key, part in value.items()}
    if not isinstance(value, str):
        return value
    if whole := _SETTING.fullmatch(value):
        return settings[whole[1]]
    return _SETTING.sub(lambda match: str(settings[match[1]]), value)


def _node(
    name: str, table: Table, siblings: Table, what: str, problems: list[Problem]
) -> Node | None:
    others = [other for other in siblings if other != name]
    if "after" in table:  # `_merge` takes out every one that it can follow
        after = str(table.pop("after"))
        message = f"'after' names no inherited node beside this one. {suggest(after, others)}"
        problems.append(table.at("after").problem(what + message))
    kind = table.get("kind")
    if isinstance(kind, str) and kind in kinds():
        return validate(kinds()[kind], table, problems, what)
    if kind is not None:
        message = f"unknown kind '{kind}'. {suggest(str(kind), kinds())}"
    elif close := get_close_matches(name, others, n=1, cutoff=0.75):
        message = f"'kind' is missing. Add it, or did you mean to change '{close[0]}'?"
    else:
        message = f"'kind' is missing. {suggest('', kinds())}"
    problems.append(table.at("kind").problem(what + message))
    return None
