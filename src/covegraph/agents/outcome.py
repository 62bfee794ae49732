"""From a run's result to the message that the user gets."""

from typing import Any, Literal

from langchain_core.messages import AIMessage

from covegraph.agents.content import with_text
from covegraph.agents.conversation import KEY
from covegraph.results import Claim, Result
from covegraph.spec.state import total

OnRefuted = Literal["correct", "annotate", "refuse"]
OnOutage = Literal["error", "annotate", "refuse"]

REFUSAL = "I can't give a reliable answer to that."
UNCHECKED = "Note: this answer could not be checked."


def checked(reply: AIMessage, result: Result, on_refuted: OnRefuted) -> AIMessage:
    # A resumed run is about the draft that it began with, so the text comes from the result.
    draft, answer = result["draft"], result["answer"]
    refuted = [c for c in result["claims"] if c["verdict"] in ("inconsistent", "partial")]
    if not refuted and answer.strip() == draft.strip():
        action, text = "kept", draft
    elif on_refuted == "refuse":
        action, text = "refused", REFUSAL
    elif on_refuted == "annotate" or answer.strip() == draft.strip():
        notes = [f"- {finding(claim)}" for claim in refuted] or [f"- {answer}"]
        action, text = "annotated", "\n".join([draft, "", "Note: a check disagrees.", *notes])
    else:
        action, text = "corrected", answer
    return _sent(reply, text, report(result) | {"action": action})


def unchecked(reply: AIMessage, error: Exception, on_outage: OnOutage) -> AIMessage:
    draft = str(reply.text)
    nothing = Result(
        answer="",
        draft=draft,
        task="",
        claims=[],
        unchecked=[[0, len(draft)]],
        flagged=False,
        verified=False,
        score=None,
        status="incomplete",
        usage=total([]),
    )
    action, text = (
        ("refused", REFUSAL) if on_outage == "refuse" else ("annotated", f"{draft}\n\n{UNCHECKED}")
    )
    return _sent(reply, text, report(nothing) | {"action": action, "error": str(error)})


def report(result: Result) -> dict[str, Any]:
    return {"version": 1, **{key: value for key, value in result.items() if key != "answer"}}


def finding(claim: Claim) -> str:
    """A claim with what the check found."""
    asked = " ".join(filter(None, [claim["question"], claim["answer"]]))
    return f'"{claim["text"]}"' + (f" ({asked})" if claim["answer"] else "")


def _sent(reply: AIMessage, text: str, report: dict[str, Any]) -> AIMessage:
    metadata = reply.response_metadata | {KEY: report}
    return reply.model_copy(
        update={"content": with_text(reply, text), "response_metadata": metadata}
    )
