"""The two ends of every run: taking the caller's input, and making the result."""

import re
from collections.abc import Mapping
from typing import Any

from covegraph import limits
from covegraph.errors import InputError, LimitError
from covegraph.results import (
    NOTHING_CONFIRMED,
    Claim,
    Result,
    Source,
    Span,
    findings_of,
    flags,
    other_calls,
)
from covegraph.runtime.state import Frame, new_frame, with_draft
from covegraph.spec.graph_file import Graph
from covegraph.spec.pack import Pack
from covegraph.spec.sandbox import evaluate
from covegraph.text.tasks import choose_task

# What lies between claims without saying anything: punctuation, tags, list markers and "and".
_FILLER = re.compile(
    r"(?:</?\w[^<>]{0,200}>|[\W_]|\b(?:and|or)\b|(?<![^\n])[ \t]*\d{1,4}[.)](?=\s))*"
)


def first_frame(inputs: Mapping[str, Any], graph: Graph, packs: Mapping[str, Pack]) -> Frame:
    query, draft = _text(inputs, "query") or "", _text(inputs, "draft")
    if draft is not None and not draft.strip():
        raise InputError("The draft is empty. Give the text to check, or leave the draft out.")
    if draft is None and not query.strip():
        raise InputError("The query is empty. Ask a question, or give a draft to check.")
    if draft is None and all(entry.name != "draft" for entry in graph.entries):
        raise InputError(f"Graph '{graph.name}' writes no draft. Give one, or add a 'draft' node.")
    variables = {"query": query.strip(), "documents": _documents(inputs.get("evidence") or [])}
    task = next(iter(packs)) if len(packs) == 1 else choose_task(query, draft)
    return new_frame(task, with_draft(variables, draft) if draft else variables, [], limits.CALLS)


def _text(inputs: Mapping[str, Any], key: str) -> str | None:
    text = inputs.get(key)
    if text is not None and not isinstance(text, str):
        raise InputError(f"'{key}' is of type {type(text).__name__}. Give a string.")
    if text and len(text) > limits.TEXT_CHARS:
        raise LimitError(
            f"The {key} has {len(text):,} characters, over the limit of {limits.TEXT_CHARS:,}. "
            "Split it."
        )
    return text


def _documents(evidence: Any) -> list[Source]:
    def document(item: Any) -> Source:
        source = Source(source=str(item["source"]), text=item["text"] + "")
        return source if item.get("trusted", True) else source | {"trusted": False}

    try:
        return list(map(document, evidence))
    except (TypeError, KeyError):
        raise InputError("'evidence' must be a list of {'source': ..., 'text': ...}.") from None


def result(frame: Frame, graph: Graph) -> Result:
    assert graph.output
    variables: dict[str, Any] = frame["variables"] | {"settings": graph.settings}
    if not isinstance(variables.get("draft"), str):
        raise InputError(f"Graph '{graph.name}' skipped its 'draft' node. Lead every route by it.")
    answer = evaluate(graph.output.answer, variables) or ""
    records = evaluate(graph.output.claims, variables) or []
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f"output: '{graph.output.claims}' is no list of claims. Name one.")
    claims = [_claim(record, variables["draft"]) for record in records]
    answer = "\n".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    unchecked = _uncovered(variables["draft"], claims)
    verdicts = {claim["verdict"] for claim in claims}
    confidences = [claim["confidence"] for claim in claims if claim["confidence"] is not None]
    return Result(
        answer=answer if answer.strip() else NOTHING_CONFIRMED,
        draft=variables["draft"],
        task=frame["task"],
        claims=claims,
        unchecked=unchecked,
        flagged=any(map(flags, claims)),
        verified=verdicts == {"consistent"} and not unchecked and not frame["problems"],
        score=min(confidences, default=None),
        status="incomplete" if frame["problems"] else "complete",
        usage=frame["usage"],
    )


def _claim(record: dict[str, Any], draft: str) -> Claim:
    span = record.get("span")
    unanswered = "answer" in record and not record["answer"]
    verdict: Any = record.get("verdict") or ("unverified" if unanswered else None)
    claim = Claim(
        text=record.get("claim") or record.get("statement") or "",
        statement=record.get("statement") or record.get("claim") or "",
        span=span if span and span[1] <= len(draft) else None,
        value=record.get("value"),
        question=record.get("question"),
        answer=record.get("answer"),
        correction=record.get("correction"),
        citations=record.get("citations") or [],
        confidence=record.get("confidence"),
        verdict=verdict,
        reason=(record.get("reason") or "undecided") if verdict == "unverified" else None,
        note=record.get("note"),
        findings=findings_of(record),
        calls=other_calls(record),
    )
    return claim | {"signals": record["signals"]} if record.get("signals") else claim


def _uncovered(draft: str, claims: list[Claim]) -> list[Span]:
    gaps, position = [], 0
    covered = sorted(claim["span"] for claim in claims if claim["span"])
    for start, end in [*covered, [len(draft), len(draft)]]:
        if position < start and _FILLER.match(draft, position, start).end() < start:  # type: ignore[union-attr]
            gap = draft[position:start]
            gaps.append([start - len(gap.lstrip()), position + len(gap.rstrip())])
        position = max(position, end)
    return gaps
