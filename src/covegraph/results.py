"""What a graph takes and returns."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

Verdict = Literal["consistent", "partial", "inconsistent", "unverified"]
Reason = Literal["unsupported", "undecided", "failed"]
Span = list[int]  # [start, end] in the draft's characters

NOTHING_CONFIRMED = "Nothing in the answer could be confirmed."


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


def flags(claim: Mapping[str, Any]) -> bool:
    return claim["verdict"] in ("inconsistent", "partial") or claim.get("reason") == "unsupported"


def findings_of(record: Mapping[str, Any]) -> list[Finding]:
    """A claim's findings. A blind map gives it just a `question` and an `answer`, which are one."""
    findings: list[Finding] = list(record.get("findings") or [])
    if record.get("answer") and not any(each["kind"] == "answer" for each in findings):
        question, text = str(record.get("question") or ""), str(record["answer"])
        findings.append(Finding(kind="answer", question=question, text=text))
    return findings
