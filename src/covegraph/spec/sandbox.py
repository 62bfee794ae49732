"""The strict, sandboxed Jinja in which templates and expressions run."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import BaseLoader, StrictUndefined, TemplateSyntaxError, meta, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from covegraph import limits
from covegraph.errors import CoveError, InputError, LimitError


def gather(records: Iterable[Mapping[str, Any]], field: str) -> list[Any]:
    """One list from the lists that the records hold in `field`."""
    return [item for record in records for item in record[field] or []]


def one_line(text: str) -> str:
    return " ".join(text.split())


def too_much() -> LimitError:
    return LimitError(f"it makes over {limits.PROMPT_CHARS:,} characters. Make it shorter.")


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, loader: BaseLoader | None = None) -> None:
        super().__init__(
            loader=loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.filters.update(gather=gather, one_line=one_line)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        for repeated, times in (left, right), (right, left):
            is_repeat = isinstance(repeated, str | list | tuple) and isinstance(times, int)
            if is_repeat and len(repeated) * times > limits.PROMPT_CHARS:
                raise too_much()
        if operator == "**" and isinstance(left, int) and left.bit_length() * right > 10_000:
            raise too_much()
        return super().call_binop(context, operator, left, right)


def free_variables(tree: nodes.Template) -> set[str]:
    """The variables that a template needs from outside."""
    names = meta.find_undeclared_variables(tree)
    # Jinja also reports a name that every arm of an `if` sets.
    return {name for name in names if not _set_before_use(tree.body, name)}


def _set_before_use(body: list[nodes.Node], name: str) -> bool:
    def loads(node: nodes.Node) -> bool:
        found = [node, *node.find_all(nodes.Name)]
        return any(isinstance(n, nodes.Name) and (n.name, n.ctx) == (name, "load") for n in found)

    for statement in body:
        if isinstance(statement, nodes.If):
            arms = [statement, *statement.elif_]
            bodies = [*(arm.body for arm in arms), statement.else_]
            tests_read_it = any(loads(arm.test) for arm in arms)
            if not tests_read_it and all(_set_before_use(arm, name) for arm in bodies):
                return True
        if loads(statement):
            return False
        is_set = isinstance(statement, nodes.Assign | nodes.AssignBlock)
        if is_set and getattr(statement.target, "name", None) == name:  # type: ignore[attr-defined]
            return True
    return False


_EXPRESSIONS = Sandbox()


@lru_cache(maxsize=1024)
def compile_expression(source: str) -> tuple[Callable[..., Any], frozenset[str]]:
    """The expression as a function, and the variables it reads."""
    try:
        function = _EXPRESSIONS.compile_expression(source, undefined_to_none=False)
        return function, frozenset(free_variables(_EXPRESSIONS.parse(f"{{{{ {source} }}}}")))
    except (TemplateSyntaxError, RecursionError) as error:
        raise ValueError(f"{error}. Write a Jinja expression, without '{{{{ }}}}'.") from None


def evaluate(source: str, variables: Mapping[str, Any]) -> Any:
    try:
        value = compile_expression(source)[0](variables)
        if isinstance(value, StrictUndefined):
            value._fail_with_undefined_error()
        # Filters such as `selectattr` are lazy, and a generator is always true.
        return list(value) if hasattr(value, "__next__") else value
    except Exception as error:
        raise failure(f"'{source}'", error) from None


def failure(place: str, error: Exception) -> CoveError:
    """Whatever a template raises is its author's mistake, not a crash of ours."""
    if isinstance(error, LimitError):
        return LimitError(f"{place}: {error}")
    return InputError(f"{place}: {error}. Check the names and types that it uses.")
