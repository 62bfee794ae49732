"""The base classes of node kinds. A kind's fields are the keys that its YAML may hold."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from covegraph import limits
from covegraph.spec.lineage import Lineage
from covegraph.spec.sandbox import compile_expression
from covegraph.spec.validation import Fields

if TYPE_CHECKING:
    from covegraph.runtime.step import Step
    from covegraph.spec.flow import Flow

END = "end"


def _compiles(source: str) -> str:
    compile_expression(source)
    return source


def _as_source(value: Any) -> Any:
    return str(value) if isinstance(value, int | float | list) else value


Expression = Annotated[
    str,
    BeforeValidator(_as_source, json_schema_input_type=str | float | bool | list[Any]),
    AfterValidator(_compiles),
    "expression",
]
TemplateName = Annotated[str, "template"]


class Branch(Fields):
    to: str
    """A node's name, or `end`."""
    when: Expression | None = None
    """Take this branch only if true."""
    at_most: int | None = Field(default=None, ge=1, le=limits.LOOP_ROUNDS)
    """How often this branch may be taken. A branch that goes back needs it."""


def _as_branches(value: Any) -> Any:
    branches = value if isinstance(value, list) else [value]
    return [{"to": branch} if isinstance(branch, str) else branch for branch in branches]


class Node(Fields):
    """One step. Its result is stored under its name, for later nodes to read."""

    kind: str
    when: Expression | None = None
    """Run only if this is true."""
    otherwise: Expression = "none"
    """The node's value when it is skipped. Kinds that work on claims default to their `over`."""
    next: Annotated[
        list[Branch],
        BeforeValidator(_as_branches, json_schema_input_type=str | Branch | list[str | Branch]),
    ] = Field(default=[])
    """A node's name, {to, when, at_most}, or a list of which the first that applies is taken."""

    async def run(self, step: "Step") -> Any:
        """The node's value: plain data, which a checkpointer can store."""
        raise NotImplementedError

    def check(self, flow: "Flow") -> Lineage:
        """Declares on `flow` what `run` reads, and says what its value derives from.

        By default that is every `Expression` and `TemplateName` field. A node receives only the
        variables that were declared, so what is checked on load is what happens at run time.
        """
        return flow.derived(*flow.fields())

    def streams(self) -> bool:
        """Whether its value for the first sentences of a draft is how its value for all begins.

        A graph streams if all its top nodes do. They run again for each opening, and only a
        map's branches are shared, so any other node that says yes should be quick.
        """
        return False


class Fanout(Node):
    """A node that runs a sub-graph once for each branch, in parallel."""

    nodes: dict[str, Any]
    """The sub-graph."""
    blind: bool = True
    """Whether branches are cut off from the draft and from each other."""
    sees: list[str] = Field(default=[])
    """All that a blind branch receives: fields of its item, or variables."""

    @abstractmethod
    def check(self, flow: "Flow") -> Lineage:
        """Checks the sub-graph too, with `flow.branch` or `flow.blind_branch`."""

    @abstractmethod
    def branches(self, step: "Step") -> list[dict[str, Any]]:
        """Each branch's own variables."""

    @abstractmethod
    def gather(self, step: "Step", results: list[dict[str, Any]]) -> Any:
        """The node's value, from what the nodes of each branch wrote."""
