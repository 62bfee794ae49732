"""Stops a runaway template or expression before it costs much time or memory."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from covegraph import limits
from covegraph.errors import LimitError

CHARGE = "_charge"  # the filter that `Meter` inserts
_ITEM = 32  # what an item of a list costs, in characters


@dataclass
class _Budget:
    characters: int
    until: float  # in this thread's processor time, which a busy machine does not use up


_current: ContextVar[_Budget] = ContextVar("budget")


@contextmanager
def template_budget() -> Iterator[None]:
    until = time.thread_time() + limits.TEMPLATE_SECONDS
    token = _current.set(_Budget(limits.TEMPLATE_WORK, until))
    try:
        yield
    finally:
        _current.reset(token)


def too_much() -> LimitError:
    return LimitError(f"it makes over {limits.PROMPT_CHARS:,} characters. Make it shorter.")


def spend(characters: int) -> None:
    left = _current.get()
    left.characters -= characters
    if left.characters < 0:
        raise too_much()
    if time.thread_time() > left.until:
        raise LimitError(f"it runs for over {limits.TEMPLATE_SECONDS} seconds. Loop less.")


def size(value: Any) -> int:
    """About the length of a value as text. Counting stops once that is past any budget."""
    if isinstance(value, str):
        return len(value)
    total, pending = 0, [value]
    while pending and total <= limits.TEMPLATE_WORK:
        part = pending.pop()
        if isinstance(part, str):
            total += len(part)
        elif isinstance(part, list | tuple | dict):
            total += _ITEM * len(part)
            pending += [*part, *part.values()] if isinstance(part, dict) else part
    return total


def charge(value: Any) -> Any:
    spend(size(value))
    return value


def charge_operator(operator: str, left: Any, right: Any) -> None:
    if isinstance(left, int) and isinstance(right, int):
        bits = left.bit_length() * (right if operator == "**" else 1)
        if operator in ("*", "**") and bits > 10_000:
            raise too_much()
    elif operator == "*":
        times, repeated = (left, right) if isinstance(left, int) else (right, left)
        spend(size(repeated) * max(times, 0) if isinstance(times, int) else 0)
    elif operator == "%" and isinstance(left, str):
        spend(_formatted(left, [right]))
    else:
        spend(size(left) + size(right))


def _widest(arguments: list[Any]) -> int:
    return max((abs(a) if isinstance(a, int) else size(a) for a in arguments), default=0)


def _formatted(text: Any, arguments: list[Any]) -> int:
    widths = "".join(re.findall(r"(?:%|\))[-+ #\d.*]+", str(text)))
    if "*" in widths:
        raise too_much()
    return sum(map(int, re.findall(r"\d+", widths))) + str(text).count("%") * size(arguments)


# The most that a filter can add to its subject, from that and its other arguments.
_GROWTH: dict[str, Callable[[Any, list[Any]], int]] = {
    "center": lambda _, given: _widest(given),
    "round": lambda _, given: _widest(given) ** 2,
    "format": _formatted,
    "indent": lambda text, given: (len(str(text).splitlines()) + 1) * _widest(given),
    "join": lambda items, given: len(items) * _widest(given),
    "replace": lambda text, given: max(str(text).count(str(a)) for a in given) * size(given),
    "sum": lambda items, given: len(items) * size(items) if list in map(type, given) else 0,
    "tojson": lambda value, given: size(value) * _widest(given),
}


def charged(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The filter, paying beforehand for what it could add and afterwards for what it made."""
    subject = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def paying(*arguments: Any, **named: Any) -> Any:
        given = list(arguments)
        if name in _GROWTH:
            if isinstance(given[subject], Iterator):
                given[subject] = list(given[subject])
            spend(_GROWTH[name](given[subject], [*given[subject + 1 :], *named.values()]))
        value = function(*given, **named)
        spend(len(value) if isinstance(value, str | list) else 0)
        return value

    return paying


class Meter(NodeTransformer):
    """Makes a template pay for every round of a loop, and for all that it prints or builds."""

    def generic_visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        node = super().generic_visit(node)
        if isinstance(node, nodes.Template | nodes.For | nodes.Macro | nodes.Block):
            node.body.insert(0, nodes.ExprStmt(_charging(nodes.Const(""))))
        elif isinstance(node, nodes.Output | nodes.Concat):
            node.nodes = [_charging(part) for part in node.nodes]
        elif isinstance(node, nodes.List | nodes.Dict) or (
            isinstance(node, nodes.Tuple | nodes.Getitem) and node.ctx == "load"
        ):
            is_lookup = isinstance(node, nodes.Getitem) and not isinstance(node.arg, nodes.Slice)
            return node if is_lookup else _charging(node)
        return node


def _charging(node: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, CHARGE, [], [], None, None, lineno=node.lineno or 1)
