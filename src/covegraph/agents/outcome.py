"""From a run's result to the message that the user gets."""

from typing import Any, Literal

from langchain_core.messages import AIMessage

from covegraph.agents.content import with_text
from covegraph.agents.conversation import KEY
from covegraph.agents.dropping import dropped
from covegraph.results import Claim, Result
from covegraph.runtime.state import total

OnRefuted = Literal["correct", "annotate", "refuse"]
OnUnsupported = Literal["annotate", "keep", "drop", "refuse"]
OnOutage = Literal["error", "annotate", "refuse"]

REFUSAL = "I can't give a reliable answer to that."
UNCHECKED = "Note: this answer could not be checked."
DISAGREES = "Note: a check disagrees."
UNSUPPORTED = "Note: the sources do not support this."
FAILED = "Note: this could not be checked."
_DISPUTED = 0.5  # the judge's chance of a conflict


def checked(
    reply: AIMessage, result: Result, on_refuted: OnRefuted, on_unsupported: OnUnsupported
) -> AIMessage:
    action, text = revised(result, on_refuted, on_unsupported)
    return _sent(reply, text, report(result) | {"action": action})


def revised(
    result: Result, on_refuted: OnRefuted, on_unsupported: OnUnsupported
) -> tuple[str, str]:
    """The action that is taken, and the text to send."""
    # A resumed run is about the draft that it began with, so the text comes from the result.
    draft, answer = result["draft"], result["answer"]
    refuted = list(filter(_is_refuted, result["claims"]))
    unbacked = [] if on_unsupported == "keep" else list(filter(_is_unbacked, result["claims"]))
    is_changed = answer.strip() != draft.strip()
    if on_refuted == "refuse" and (refuted or is_changed):
        return "refused", REFUSAL
    text, notes = answer if is_changed else draft, []
    if (refuted or is_changed) and (on_refuted == "annotate" or not is_changed):
        text, notes = draft, [_note(DISAGREES, list(map(finding, refuted)) or [answer])]
    if unbacked and on_unsupported == "annotate":
        notes += _marks(unbacked)
    elif unbacked:
        # Where an edit hides an unbacked sentence, the edits are given up.
        rest = dropped(text, draft, unbacked)
        rest = dropped(draft, draft, unbacked + refuted) if rest is None else rest
        if on_unsupported == "refuse" or not (rest and rest.strip()):
            return "refused", REFUSAL
        text = rest
    action = "corrected" if text != draft else "annotated" if notes else "kept"
    return action, "\n\n".join([text, *notes])


def certain(
    opening: Result, on_refuted: OnRefuted, on_unsupported: OnUnsupported, is_final: bool
) -> str | None:
    """How the text to send begins, from the result for its first sentences. None if that is open.

    Unless `is_final`, another graph may yet take over, which would not make this one's edits.
    """
    if "refuse" in (on_refuted, on_unsupported):
        return None
    draft, answer = opening["draft"], opening["answer"]
    if on_unsupported == "drop":  # a later sentence can cause all edits to be given up
        action, text = revised(opening, on_refuted, on_unsupported)
        is_unedited = answer.strip() == draft.strip() and not any(
            map(_is_refuted, opening["claims"])
        )
        return text if is_final and is_unedited and action != "refused" else None
    if on_refuted == "annotate":
        return draft
    return answer if is_final or answer == draft else None


def _is_refuted(claim: Claim) -> bool:
    return claim["verdict"] in ("inconsistent", "partial")


def _is_unbacked(claim: Claim) -> bool:
    """A check that failed backs nothing. Nor does a passage that disputes an open claim."""
    findings = claim.get("findings", [])
    judged = [f for f in findings if f["kind"] == "judgement" and f.get("trusted", True)]
    of_passages = [f for f in judged if any(findings[at]["kind"] == "passage" for at in f["read"])]
    is_disputed = any(judgement["conflict"] > _DISPUTED for judgement in of_passages)
    return claim["verdict"] == "unverified" and (claim.get("reason") != "undecided" or is_disputed)


def _marks(claims: list[Claim]) -> list[str]:
    quoted: dict[str, list[str]] = {}
    for claim in claims:
        heading = FAILED if claim.get("reason") == "failed" else UNSUPPORTED
        quoted.setdefault(heading, []).append(f'"{claim["text"]}"')
    return [_note(heading, lines) for heading, lines in quoted.items()]


def _note(heading: str, lines: list[str]) -> str:
    return "\n- ".join([heading, *dict.fromkeys(lines)])


def unchecked(reply: AIMessage, error: Exception, on_outage: OnOutage) -> AIMessage:
    draft = str(reply.text)
    nothing = nothing_checked(draft) | {"status": "incomplete"}
    action, text = (
        ("refused", REFUSAL) if on_outage == "refuse" else ("annotated", f"{draft}\n\n{UNCHECKED}")
    )
    return _sent(reply, text, report(nothing) | {"action": action, "error": str(error)})


def nothing_checked(draft: str) -> Result:
    return Result(
        answer="",
        draft=draft,
        task="",
        claims=[],
        unchecked=[[0, len(draft)]] if draft else [],
        flagged=False,
        verified=False,
        score=None,
        status="complete",
        usage=total([]),
    )


def report(result: Result) -> dict[str, Any]:
    return {"version": 1, **{key: value for key, value in result.items() if key != "answer"}}


def finding(claim: Claim) -> str:
    """A claim with what the check found. Passages may be private, so none is quoted."""
    asked = " ".join(filter(None, [claim["question"], claim["answer"]]))
    found = asked if claim["answer"] else claim["correction"] and f"found: {claim['correction']}"
    return f'"{claim["text"]}"' + (f" ({found})" if found else "")


def _sent(reply: AIMessage, text: str, report: dict[str, Any]) -> AIMessage:
    metadata = reply.response_metadata | {KEY: report}
    if text != reply.text and str(metadata.get("id")).startswith("resp_"):
        # OpenAI keeps the draft under this id, and the next turn would go on from there.
        metadata["draft_id"] = metadata.pop("id")
    return reply.model_copy(
        update={"content": with_text(reply, text), "response_metadata": metadata}
    )
