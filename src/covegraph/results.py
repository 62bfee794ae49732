"""What a graph takes and returns."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

Verdict = Literal["consistent", "partial", "inconsistent", "unverified"]
Span = list[int]  # [start, end] in the draft's characters

NOTHING_CONFIRMED = "Nothing in the answer could be confirmed."


class Source(TypedDict):
    """A piece of evidence, and where it is from."""

    source: str
    text: str


class Claim(TypedDict):
    text: str
    span: Span | None
    value: str | None  # what the draft asserts, and the question withholds
    question: str | None
    answer: str | None  # the blind answer
    correction: str | None  # what replaced the value in the final answer
    citations: list[Source]
    confidence: float | None  # that the claim as drafted is true
    verdict: Verdict | None  # None where the graph reaches no verdict per claim
    note: str | None  # why it is unverified, or that it was checked without evidence


class Usage(TypedDict):
    calls: int
    prompt_tokens: int
    completion_tokens: int


class Inputs(TypedDict):
    query: NotRequired[str]  # may be left out when a draft is given
    draft: NotRequired[str | None]
    evidence: NotRequired[list[Source] | None]  # for this run only


class Result(TypedDict):
    answer: str
    draft: str
    task: str
    claims: list[Claim]
    unchecked: list[Span]
    status: Literal["complete", "incomplete"]
    usage: Usage
