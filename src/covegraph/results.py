"""What a graph takes and returns."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any, Literal, NotRequired, TypeVar, cast

from typing_extensions import TypedDict

Verdict = Literal["consistent", "partial", "inconsistent", "unverified"]
Reason = Literal["unsupported", "undecided", "failed"]
Span = list[int]  # [start, end] in the draft's characters
Record = TypeVar("Record", bound=Mapping[str, Any])

NOTHING_CONFIRMED = "Nothing in the answer could be confirmed."
MADE_BY = "cove_calls"  # on a claim's record: for some of its fields, the calls that wrote them


class Source(TypedDict):
    """A piece of evidence, and where it is from."""

    source: str
    text: str
    trusted: NotRequired[bool]  # false for a user's own words, which decide nothing


class Finding(TypedDict):
    """One thing that was learned about a claim."""

    kind: Literal["answer", "passage", "judgement", "edit", "failure"]
    text: str  # for a judgement, the word that the judge gave
    question: NotRequired[str]  # of an answer, or of a failure to get one
    sureness: NotRequired[float]  # of an answer: the probability of its telling words
    source: NotRequired[str]  # of a passage
    trusted: NotRequired[bool]  # false on a passage of a user's own words, and on its judgement
    support: NotRequired[float]  # of a judgement or an edit
    conflict: NotRequired[float]  # the same
    read: NotRequired[list[int]]  # the findings that a judgement is of, by position
    calls: NotRequired[list[str]]  # the ids of the model calls that made it


# In `Claim` and `Result`, a key is not required only where a run saved by 0.1.0 lacks it.
class Claim(TypedDict):
    text: str
    statement: NotRequired[str]  # the claim as a sentence that stands alone
    span: Span | None
    value: str | None  # what the draft asserts, and the question withholds
    question: str | None
    answer: str | None  # the blind answer
    correction: str | None  # what replaced the value in the final answer
    citations: list[Source]
    confidence: float | None  # that the claim as drafted is true
    verdict: Verdict | None  # None where the graph reaches no verdict per claim
    note: str | None  # why it is unverified, or that it was checked without evidence
    reason: NotRequired[Reason | None]  # for `unverified`
    findings: NotRequired[list[Finding]]
    calls: NotRequired[list[str]]  # the ids of its other calls, such as the one that stated it
    signals: NotRequired[dict[str, float]]  # only where the decision has weights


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
    flagged: NotRequired[bool]  # a claim is refuted or unsupported
    verified: NotRequired[bool]  # all of it was checked, and every claim is confirmed
    score: NotRequired[float | None]  # that the draft holds no error
    status: Literal["complete", "incomplete"]
    usage: Usage


class ShownResult(dict[str, Any]):
    """A result that displays itself in a notebook, and is a plain dict in every other way."""

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def notebook_html(record: object) -> str:
    """The viewer is built on this module, so it is looked up only when a notebook asks."""
    return str(import_module("covegraph.viewer").show(record)._repr_html_())


def flags(claim: Mapping[str, Any]) -> bool:
    return claim["verdict"] in ("inconsistent", "partial") or claim.get("reason") == "unsupported"


def findings_of(record: Mapping[str, Any]) -> list[Finding]:
    """A claim's findings. A blind map gives it just a `question` and an `answer`, which are one."""
    findings: list[Finding] = list(record.get("findings") or [])
    if record.get("answer") and not any(each["kind"] == "answer" for each in findings):
        question, text = str(record.get("question") or ""), str(record["answer"])
        calls = record.get(MADE_BY, {}).get("answer", [])
        findings.append(Finding(kind="answer", question=question, text=text, calls=calls))
    return findings


def made_by(record: Record, fields: Iterable[str], calls: list[str]) -> Record:
    """The record, with a note that these calls wrote those fields."""
    made = record.get(MADE_BY, {}) | dict.fromkeys(fields, calls)
    return cast(Record, {**record, MADE_BY: made})


def other_calls(record: Mapping[str, Any]) -> list[str]:
    """The calls that wrote a claim's fields, but none of its findings."""
    told = {call for finding in findings_of(record) for call in finding.get("calls", [])}
    wrote = (call for calls in record.get(MADE_BY, {}).values() for call in calls)
    return sorted(set(wrote) - told)
