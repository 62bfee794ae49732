from typing import Any

from covegraph.errors import InputError
from covegraph.extend import Expression, Flow, Lineage, Node, Step, node_kind

from .claim_record import claims_in
from .map import Record, records

_SHOWN = ("value", "question", "answer", "verdict", "confidence", "note", "citations")
_HOW = (
    "Resume with a list of one decision for each claim: 'keep', 'drop', "
    "{'value': 'the right value'}, or None to leave its verdict."
)


@node_kind("review")
class Review(Node):
    """Interrupt the run, so that a person decides on the claims that were not confirmed."""

    over: Expression
    """The passages from `split`, each with the `claims` that `compare` wrote."""

    def check(self, flow: Flow) -> Lineage:
        return flow.expression(self.over, "over")

    async def run(self, step: Step) -> list[Record]:
        if not step.config.get("configurable", {}).get("__pregel_checkpointer"):
            raise InputError(
                f"Node '{step.path}' waits for a person, so the run needs a checkpointer. "
                "Pass one to covegraph.load(), or turn the review off."
            )
        passages = records(step, self.over)
        doubtful = list(filter(_doubtful, claims_in(passages)))
        changes = iter(_ask(doubtful) if doubtful else [])

        def reviewed(claims: list[Record] | None) -> list[Record] | None:
            return claims and [c | next(changes) if _doubtful(c) else c for c in claims]

        return [part | {"claims": reviewed(part["claims"])} for part in passages]


def _doubtful(claim: Record) -> bool:
    return claim.get("verdict") != "consistent"


def _ask(claims: list[Record]) -> list[Record]:
    """What the person changes in each claim."""
    from langgraph.types import interrupt  # here, to keep `cove lint` quick

    shown = [{"text": c["claim"], **{name: c.get(name) for name in _SHOWN}} for c in claims]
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
            return {"verdict": "consistent", "note": "Confirmed in review."}
        case "drop":
            return {"verdict": "inconsistent", "note": "Rejected in review.", "rival": None}
        case {"value": str(value)}:
            return {"verdict": "inconsistent", "note": "Corrected in review.", "rival": value}
    return None
