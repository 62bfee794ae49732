"""The record of one run: every step and model call, with exact prompts and times."""

from typing import Any, Literal

from pydantic import BaseModel

from covegraph.results import Result


class Outline(BaseModel):
    """One node of the graph that ran, with what is needed to draw it."""

    name: str
    kind: str
    next: list[str]  # sibling nodes that can follow; "" is the end
    optional: bool = False  # has a `when`
    blind: bool = False  # a map or an `answer`, which receives only `sees`
    sees: list[str] = []
    nodes: list["Outline"] = []  # a map's sub-graph; the first is its entry


class Call(BaseModel):
    node: str  # dotted path, such as "checked.answers.reply"
    branch: list[int]  # the item's index in each enclosing map
    blind: bool
    model: str
    prompt: str | list[dict[str, str]]  # as sent: raw text or chat turns
    reply: str | None = None
    finish: str | None = None
    error: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    start: float  # seconds from the start of the run
    end: float
    seconds: float = 0.0  # at the server; for a cached call, what it took originally
    cached: bool = False


class Trace(BaseModel):
    format: Literal["covegraph.run"] = "covegraph.run"
    version: Literal[1] = 1
    created: str  # ISO 8601
    graph: str
    model: str
    settings: dict[str, Any] = {}
    outline: list[Outline]
    query: str
    draft: str | None = None  # known even if the run failed later
    result: Result | None = None
    error: str | None = None  # why there is no result
    problems: list[str] = []  # why the result is incomplete
    visits: dict[str, int] = {}  # how often each node ran, by dotted path
    calls: list[Call] = []
    seconds: float = 0.0
