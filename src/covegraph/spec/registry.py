"""Node kinds, parsers and tools by name. The built-in ones register as a user's own do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from covegraph.errors import InputError

if TYPE_CHECKING:
    from covegraph.models import Reply
    from covegraph.spec.node import Node

N = TypeVar("N", bound="type[Node]")
Parse = Callable[["Reply", Mapping[str, Any]], Any]
P = TypeVar("P", bound=Parse)
T = TypeVar("T")


class Unreadable(Exception):
    """A parser raises this, saying what it expected, when a reply has another form."""


@dataclass(frozen=True)
class Parser:
    parse: Parse
    reads: tuple[str, ...]
    fields: tuple[str, ...]
    plans: bool


_kinds: dict[str, "type[Node]"] = {}
_parsers: dict[str, Parser] = {}
_tools: dict[str, Any] = {}


def node_kind(name: str) -> Callable[[N], N]:
    """Makes a `Node` subclass available as `kind: name`."""

    def register(kind: N) -> N:
        _claim(name, kind, kinds().get(name))
        _kinds[name] = kind
        return kind

    return register


def parser(
    name: str, *, reads: tuple[str, ...] = (), fields: tuple[str, ...] = (), plans: bool = False
) -> Callable[[P], P]:
    """Makes a function of (reply, variables) available as `parse: name`.

    `reads` names the variables that it uses, and `fields` those of the records that it returns.
    With `plans` they are claims, whose `question` is screened and then released to blind nodes.
    """

    def register(parse: P) -> P:
        taken = parsers().get(name)
        _claim(name, parse, taken and taken.parse)
        _parsers[name] = Parser(parse, reads, fields, plans)
        return parse

    return register


def evidence_tool(name: str) -> Callable[[T], T]:
    """Makes a function of a question, or a LangChain tool or retriever, available as `tool: name`.

    It may be async, and may return text, Documents or anything that JSON can hold.
    """
    if not isinstance(name, str):
        raise InputError("evidence_tool takes a name first: evidence_tool('search')(tool).")

    def register(tool: T) -> T:
        if not (callable(tool) or hasattr(tool, "ainvoke")):
            raise InputError(
                f"Tool '{name}' is of type {type(tool).__name__}. "
                "Give a function, or a LangChain tool or retriever."
            )
        _claim(name, _definition(tool), _definition(_tools[name]) if name in _tools else None)
        _tools[name] = tool
        return tool

    return register


def _definition(tool: Any) -> Any:
    """The function or class that a tool was made from."""
    made = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool
    return made if hasattr(made, "__qualname__") else type(made)


def _claim(name: str, new: Any, old: Any) -> None:
    # Running a notebook cell again defines the same thing again, which is no clash.
    if old and (old.__module__, old.__qualname__) != (new.__module__, new.__qualname__):
        raise InputError(f"'{name}' is already registered by {old.__module__}. Use another name.")


def kinds() -> Mapping[str, "type[Node]"]:
    import_module("covegraph.nodes")
    return _kinds


def parsers() -> Mapping[str, Parser]:
    import_module("covegraph.parsers")
    return _parsers


def tools() -> Mapping[str, Any]:
    return _tools
