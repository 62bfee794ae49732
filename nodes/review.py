from typing import Any

from covegraph.claims.passing import OverPassages, Record, records
from covegraph.errors import InputError
from covegraph.extend import Step, node_kind

_SHOWN = ("statement", "value", "question", "answer", "verdict", "confidence", "note", "citations")
_HOW = (
    "Resume with a list of one decision for each claim: 'keep', 'drop', "
    "{'value': 'the right value'}, or None to leave its verdict."
)


@node_kind("review")
class Review(OverPassages):
    """Interrupt the run, so that a person decides on the claims that were not confirmed."""

    async def run(self, step: Step) -> list[Record]:
        if not _has_checkpointer(step):
            raise InputError(
                f"Node '{step.path}' waits for a person, so the run needs a checkpointer. "
                "Pass one to covegraph.load(), or turn the review off."
            )
        passages = records(step, self.over)
        doubtful = [c for part in passages for c in part[self.field] or [] if _doubtful(c)]
        changes = iter(_ask(doubtful) if doubtful else [])

        def reviewed(claims: list[Record]) -> list[Record]:
            made = [next(changes) if _doubtful(claim) else {} for claim in claims]
            stale = {"mended": None} if any(made) else {}  # it was for the old verdicts
            return [claim | change | stale for claim, change in zip(claims, made, strict=True)]

        return [p | {self.field: p[self.field] and reviewed(p[self.field])} for p in passages]


def _has_checkpointer(step: Step) -> bool:
    from langgraph.checkpoint.base import BaseCheckpointSaver  # here, to keep `cove lint` quick

    given = step.config.get("configurable", {}).values()
    return any(isinstance(value, BaseCheckpointSaver) for value in given)


def _doubtful(claim: Record) -> bool:
    return claim.get("verdict") != "consistent"


def _ask(claims: list[Record]) -> list[Record]:
    """What the person changes in each claim."""
    from langgraph.types import interrupt  # here, to keep `cove lint` quick

    shown = [{"text": c.get("claim"), **{name: c.get(name) for name in _SHOWN}} for c in claims]
    message = _HOW
    # A thread remembers its resume values, so raising on a bad one would end the thread for good.
    while True:
        decisions = interrupt({"message": message, "claims": shown})
        changes = [_change(d) for d in decisions] if isinstance(decisions, list) else []
        usable = [change for change in changes if change is not None]
        if len(usable) == len(changes) == len(claims):
            return usable
        message = f"That does not decide the {len(claims)} claim(s). {_HOW}"


def _change(decision: Any) -> Record | None:
    match decision:
        case None:
            return {}
        case "keep":
            return {"verdict": "consistent", "note": "Confirmed in review.", "correction": None}
        case "drop":
            return {"verdict": "inconsistent", "note": "Rejected in review.", "correction": None}
        case {"value": str(value)}:
            return {"verdict": "inconsistent", "note": "Corrected in review.", "correction": value}
    return None
