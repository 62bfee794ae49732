"""The LangGraph state of a run, and of each branch inside it."""

from collections.abc import Iterable
from typing import Annotated, Any, NotRequired

from langgraph.channels import EphemeralValue
from langgraph.graph.state import CompiledStateGraph, StateGraph
from typing_extensions import TypedDict

from covegraph.results import Claim, Source, Span, Usage

Builder = StateGraph[Any, Any, Any, Any]
Compiled = CompiledStateGraph[Any, Any, Any, Any]


class Frame(TypedDict):
    """All that one level of a run knows. Nodes at a level run one at a time and replace it."""

    task: str
    variables: dict[str, Any]
    branch: list[int]
    budget: int
    taken: dict[str, int]  # how often each bounded branch was taken
    usage: Usage
    problems: list[str]
    calls: NotRequired[list[str]]  # in a branch: the ids of those that it has made


class LevelState(TypedDict):
    cove_frame: Frame


class RunInputs(TypedDict, total=False):
    # Ephemeral, or a reused thread would take the last run's draft for a given one.
    query: Annotated[str, EphemeralValue]
    draft: Annotated[str | None, EphemeralValue]
    evidence: Annotated[list[Source] | None, EphemeralValue]


class RunOutputs(TypedDict):
    answer: str
    draft: Annotated[str | None, EphemeralValue]
    task: str
    claims: list[Claim]
    unchecked: list[Span]
    flagged: bool
    verified: bool
    score: float | None
    status: str
    usage: Usage


def new_frame(task: str, variables: dict[str, Any], branch: list[int], budget: int) -> Frame:
    return Frame(
        task=task,
        variables=variables,
        branch=branch,
        budget=budget,
        taken={},
        usage=total([]),
        problems=[],
    )


def total(usages: Iterable[Usage]) -> Usage:
    usages = list(usages)
    return Usage(
        calls=sum(usage["calls"] for usage in usages),
        prompt_tokens=sum(usage["prompt_tokens"] for usage in usages),
        completion_tokens=sum(usage["completion_tokens"] for usage in usages),
    )


def with_draft(variables: dict[str, Any], draft: str) -> dict[str, Any]:
    """Until a map narrows it, the passage under check is the whole draft."""
    return variables | {"draft": draft, "passage": draft, "start": 0}
