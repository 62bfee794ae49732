"""A claim on its way to the result: plain data, to which each step adds."""

from abc import abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, cast

from typing_extensions import TypedDict

from covegraph.claims.passing import Passing, Record, records, require
from covegraph.errors import ModelError
from covegraph.extend import CallError, Flow, Lineage, Step
from covegraph.results import Finding, Reason, Source, Verdict, findings_of
from covegraph.text.lists import item_spans
from covegraph.text.words import Span

CLAIM = ("claim", "span", "value", "question")  # what every plan writes


class Claim(TypedDict, total=False):
    """Keys that `results.Claim` has too mean what they do there."""

    claim: str  # its sentence or item; `text` in the result
    span: list[int]
    statement: str
    value: str | None
    item: str  # the list item that it is about
    whole: bool  # no statement covered these words, so it is the whole sentence
    question: str | None
    questions: list[str]  # where one would not cover it
    context: str  # what a new question needs to name its subject
    findings: list[Finding]
    waiting: bool  # its question has not had its turn
    cove_calls: dict[str, list[str]]  # see `results.made_by`
    evidence: list[Source] | None  # from `retrieve`; null if the run has none
    words: int  # this and the next three are from `retrieve` too
    novel: int
    novel_figures: int
    denied: int
    support: float  # this and the next seven are from `judge`
    conflict: float
    agreed: bool
    disputed: bool
    item_disputed: bool
    direct: float | None
    hearsay: bool
    classified: bool
    verdict: Verdict  # this and the next six are from `decide`
    confidence: float | None
    signals: dict[str, float]
    reason: Reason | None
    answer: str | None
    citations: list[Source]
    note: str | None
    correction: str | None  # this and the next are from `edit`
    mended: str | None  # its whole passage, as it is to read


def new_check(part: Mapping[str, Any], claim: str, span: Span | None = None) -> Record:
    """`part` holds a `passage` and its `start`. `span` is within it, and all of it by default."""
    start, end = span or (0, len(part["passage"]))
    offset = part["start"]
    return {"claim": claim, "span": [offset + start, offset + end], "value": None, "question": None}


def item_checks(part: Mapping[str, Any]) -> list[Record]:
    """One check, with no question yet, for each item of a list."""
    passage = part["passage"]
    spans = item_spans(passage) or [(0, len(passage))]
    return [new_check(part, passage[a:b], (a, b)) | {"item": passage[a:b]} for a, b in spans]


def fields(claim: Claim) -> Record:
    """As variables for an expression, in which a field that the claim lacks is null."""
    return dict.fromkeys(Claim.__annotations__) | dict(claim)


def gained(claim: Claim, *findings: Finding) -> Claim:
    return claim | {"findings": [*claim.get("findings", []), *findings]}


def failure(step: Step, error: ModelError) -> Finding:
    step.problem(str(error))
    calls = [error.call] if isinstance(error, CallError) else []
    return Finding(kind="failure", text=str(error), calls=calls)


def item_of(claim: Claim) -> Hashable:
    """The same for all claims about one item of a list, and None for any other."""
    return (claim["item"], *(claim.get("span") or ())) if claim.get("item") else None


def questions_of(claim: Claim) -> list[str]:
    return list(dict.fromkeys(filter(None, [claim.get("question"), *claim.get("questions", [])])))


def is_trusted(finding: Finding) -> bool:
    return finding.get("trusted", True)


def judgements(claim: Claim) -> list[Finding]:
    """Those that can decide it."""
    return [each for each in claim["findings"] if each["kind"] == "judgement" and is_trusted(each)]


def sureness(findings: list[Finding], judgement: Finding) -> float:
    """A judgement is as sure as the least sure answer that it read."""
    return min(findings[at].get("sureness", 1.0) for at in judgement["read"])


def stays(claim: Claim, unverified: str) -> bool:
    is_doubtful = claim["verdict"] not in ("consistent", "inconsistent")
    return claim["verdict"] == "consistent" or (is_doubtful and unverified == "keep")


class ClaimStep(Passing):
    """A kind that takes claims, and gives every one of them back."""

    needs: ClassVar[tuple[str, str] | None] = None  # a field, and the kind that writes it
    adds: ClassVar[tuple[str, ...]] = ()

    def check(self, flow: Flow) -> Lineage:
        claims = flow.expression(self.over, "over")
        if self.needs:
            require(flow, claims, "over", *self.needs)
        elif "claim" not in claims.fields:
            require(flow, claims, "over", "statement", "a 'claims' node")
        flow.variable("query")
        made = flow.derived(claims, *self.reads(flow, claims))
        return claims.plus(dict.fromkeys(["statement", "findings", "waiting", *self.adds], made))

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        """Declares what the kind reads beside its claims."""
        return []

    def claims(self, step: Step) -> list[Claim]:
        """Those of a plan or of a user's own node are completed here."""

        def completed(record: Record) -> Claim:
            text = str(record.get("claim") or "")
            if step.pack.unit == "items":  # an item says nothing without its query
                text = f"{step.variables['query']} {text}".strip()
            statement = str(record.get("statement") or text)
            return cast(Claim, record | {"statement": statement, "findings": findings_of(record)})

        return list(map(completed, records(step, self.over)))

    async def run(self, step: Step) -> list[Claim] | None:
        if step.evaluate(self.over) is None:
            return None  # which is not "nothing to check"
        return await self.revise(step, self.claims(step))

    @abstractmethod
    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]: ...
