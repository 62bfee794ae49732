"""Assertions about answers, for pytest or any other test runner."""

from collections.abc import Mapping
from typing import Any

from covegraph.results import Claim, Result, flags
from covegraph.runs.contexts import as_evidence, read_contexts
from covegraph.runs.verdicts import was_checked
from covegraph.runtime.compiler import load
from covegraph.text.terminal import printable_line

__all__ = ["assert_grounded", "assert_passed"]


def assert_grounded(
    answer: str, contexts: Any = None, *, query: str = "", strict: bool = False, **options: Any
) -> Result:
    """Checks an answer as `cove check` does, and then calls `assert_passed`.

    Args:
        contexts: Text, LangChain documents or `{"source": ..., "text": ...}`; one or a list.
        options: Those of `covegraph.load`. Its `evidence` can stand in for contexts.
    """
    __tracebackhide__ = True
    if answer is None or (isinstance(answer, str) and not answer.strip()):
        raise AssertionError("Nothing was checked: the answer is empty.")
    inputs: Any = {"query": query, "draft": answer}
    if contexts is not None or not options.get("evidence"):
        inputs["evidence"] = as_evidence(read_contexts(contexts, "assert_grounded"))
    graph = load(**{"graph": "grounded", "defaults": {"unverified": "keep"}, **options})
    result: Any = graph.invoke(inputs)
    return assert_passed(result, strict=strict)


def assert_passed(result: Result, *, strict: bool = False) -> Result:
    """Fails if a claim is flagged, if nothing was checked, or if the run is incomplete.

    With `strict`, it also fails unless the whole answer is verified.
    """
    __tracebackhide__ = True  # so pytest shows the caller's line
    if causes := _causes(result, strict):
        open_claims = [claim for claim in result["claims"] if claim["verdict"] != "consistent"]
        unchecked = [result["draft"][start:end] for start, end in result["unchecked"]]
        lines = [" ".join(causes), *(line for claim in open_claims for line in _told(claim))]
        lines += [f"- not checked: {text}" for text in unchecked]
        raise AssertionError("\n".join(map(printable_line, lines)))
    return result


def _causes(result: Mapping[str, Any], strict: bool) -> list[str]:
    causes = []
    if flagged := sum(map(flags, result["claims"])):
        causes.append(f"Flagged: {flagged} of {len(result['claims'])} claims.")
    if not was_checked(result):
        causes.append("Nothing was checked: no claim was confirmed or flagged.")
    if result["status"] != "complete":
        causes.append("The run is incomplete: a call failed or was cut off.")
    if strict and not causes and not result.get("verified"):
        causes.append("Not all of the answer was verified.")
    return causes


def _told(claim: Claim) -> list[str]:
    verdict = claim.get("reason") or claim["verdict"] or "no verdict"
    lines = [f"- {verdict}: {claim.get('statement') or claim['text']}"]
    read = [
        {"source": finding.get("source", ""), "text": finding["text"]}
        for finding in claim.get("findings", [])
        if finding["kind"] == "passage"
    ]
    lines += [f"    {each['source']}: {each['text']}" for each in claim["citations"] or read]
    if claim["answer"]:
        lines.append(f"    {claim['question']} -> {claim['answer']}")
    if claim["note"]:
        lines.append(f"    {claim['note']}")
    return lines
