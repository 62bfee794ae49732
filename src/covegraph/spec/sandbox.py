"""The strict, sandboxed Jinja in which templates and expressions run."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import BaseLoader, StrictUndefined, TemplateSyntaxError, nodes, pass_context
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from covegraph import limits
from covegraph.errors import CoveError, InputError, LimitError
from covegraph.spec import budget
from covegraph.spec.filters import FILTERS
from covegraph.spec.uses import Uses, uses_of

GLOBALS = {"range", "dict", "namespace"}
# The other methods of text and numbers can make values of any size. Filters do their jobs.
_METHODS = {
    "capitalize", "casefold", "count", "endswith", "find", "isalpha", "isdigit", "islower",
    "isupper", "lower", "lstrip", "partition", "removeprefix", "removesuffix", "rpartition",
    "rsplit", "rstrip", "split", "splitlines", "startswith", "strip", "title", "upper",
}  # fmt: skip
_FILTERS = {name: budget.charged(name, function) for name, function in FILTERS.items()}
# Taking the context keeps Jinja from running it while it compiles.
_FILTERS[budget.CHARGE] = pass_context(lambda _, value: budget.charge(value))


class _MeteredCode(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        metered = budget.Meter().visit(node)
        metered.set_environment(self.environment)
        super().visit_Template(metered, frame)


class Sandbox(ImmutableSandboxedEnvironment):
    code_generator_class = _MeteredCode
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self, loader: BaseLoader | None = None) -> None:
        super().__init__(
            loader=loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            optimized=False,
        )
        self.filters = _FILTERS
        self.globals = {name: self.globals[name] for name in GLOBALS}

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, str | int | float):
            return attr in _METHODS
        return super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> None:
        """Leaves `str.format` to `is_safe_attribute`, which refuses it."""

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return budget.charge(super().call(context, function, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        budget.charge_operator(operator, left, right)
        return super().call_binop(context, operator, left, right)


_EXPRESSIONS = Sandbox()


@lru_cache(maxsize=1024)
def compile_expression(source: str) -> tuple[Callable[..., Any], Uses]:
    """The expression as a function, and what it uses."""
    try:
        function = _EXPRESSIONS.compile_expression(source, undefined_to_none=False)
        return function, uses_of(_EXPRESSIONS.parse(f"{{{{ {source} }}}}"), "")
    except (TemplateSyntaxError, SyntaxError, RecursionError) as error:
        cause = str(error).rstrip(".")
        raise ValueError(f"{cause}. Write a Jinja expression, without '{{{{ }}}}'.") from None


def evaluate(source: str, variables: Mapping[str, Any]) -> Any:
    try:
        with budget.template_budget():
            value = compile_expression(source)[0](variables)
            if isinstance(value, StrictUndefined):
                str(value)  # raises, and names what is undefined
            if isinstance(value, str) and len(value) > limits.PROMPT_CHARS:
                raise budget.too_much()
            # Filters such as `selectattr` are lazy, and a generator is always true.
            return list(value) if hasattr(value, "__next__") or type(value) is range else value
    except Exception as error:
        raise failure(f"'{source}'", error) from None


def failure(place: str, error: Exception) -> CoveError:
    """Whatever a template raises is its author's mistake, not a crash of ours."""
    if isinstance(error, LimitError):
        return LimitError(f"{place}: {error}")
    if isinstance(error, RecursionError):
        return LimitError(f"{place}: it calls itself too deeply. Use a loop.")
    if isinstance(error, OverflowError):
        return LimitError(f"{place}: {str(error).rstrip('.')}. Use a smaller number.")
    return InputError(f"{place}: {str(error).rstrip('.')}. Check the names and types that it uses.")
