"""The record of one run: every step and model call, with exact prompts and times."""

import re
from typing import Any, Literal

from pydantic import BaseModel

from covegraph.results import Result, notebook_html

Sent = str | list[dict[str, str]]  # a prompt as raw text or chat turns
CANCELLED = "cancelled"  # the `error` of a call that was no longer wanted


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
    id: str | None = None  # findings name it. One node's identical calls in a branch share it
    node: str  # dotted path, such as "checked.answers.reply"
    branch: list[int]  # the item's index in each enclosing map
    blind: bool
    model: str
    template: str | None = None
    prompt: Sent
    prefix_chars: int | None = None  # how much of a raw prompt is instruction and examples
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
    version: Literal[1, 2] = 2  # 2 added ids and sources, and stores what repeats once
    created: str  # ISO 8601
    graph: str
    model: str
    settings: dict[str, Any] = {}
    outline: list[Outline]
    sources: dict[str, str] = {}  # each node's YAML, by dotted path
    templates: dict[str, str] = {}  # the text of each that the graph uses, by name
    query: str
    file: str | None = None  # the name of the file that was checked
    draft: str | None = None  # known even if the run failed later
    result: Result | None = None
    error: str | None = None  # why there is no result
    problems: list[str] = []  # why the result is incomplete
    visits: dict[str, int] = {}  # how often each node ran, by dotted path
    calls: list[Call] = []
    seconds: float = 0.0

    def _repr_html_(self) -> str:
        return notebook_html(self)


def split_prompt(prompt: Sent, prefix_chars: int | None) -> tuple[Sent, Sent]:
    """Its instruction and examples, and then its own input."""
    if not isinstance(prompt, str):
        return prompt[:-1], prompt[-1:]
    at = _guessed_prefix_chars(prompt) if prefix_chars is None else prefix_chars
    return prompt[:at], prompt[at:]


def _guessed_prefix_chars(prompt: str) -> int:
    """For version 1. The input opens with the same word as each example, such as "Q:"."""
    openings = list(re.finditer(r"(?:^|(?<=\n\n))\S+", prompt))
    last = {opening[0]: opening.start() for opening in openings}
    repeated = (last[opening[0]] for opening in openings if last[opening[0]] > opening.start())
    return next(repeated, openings[1].start() if openings[1:] else 0)
