"""What a result's verdicts come to, for counts and gates. Saved results may lack newer keys."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from covegraph.results import flags

# What claims, and whole results, are called where they are counted. Worst first.
LABELS = ("inconsistent", "partial", "unsupported", "unverified", "asked", "consistent")
STANDINGS = ("flagged", "failed", "incomplete", "unconfirmed", "unchecked", "verified")


def label_of(claim: Mapping[str, Any]) -> str:
    """`asked` is a claim on which the graph gives no verdict."""
    return "unsupported" if claim.get("reason") == "unsupported" else claim["verdict"] or "asked"


def was_checked(result: Mapping[str, Any]) -> bool:
    """Whether any claim was decided, for or against."""
    return any(flags(claim) or claim["verdict"] == "consistent" for claim in result["claims"] or [])


def count_verdicts(result: Mapping[str, Any]) -> Counter[str]:
    return Counter(
        checked=int(was_checked(result)),
        flagged=int(any(map(flags, result["claims"] or []))),
        verified=int(bool(result.get("verified"))),
    )


def standing(result: Mapping[str, Any] | None) -> str:
    """One of `STANDINGS`, for a whole result."""
    if not result:
        return "failed"
    labels = set(map(label_of, result["claims"]))
    if any(map(flags, result["claims"])):
        return "flagged"
    if result["status"] == "incomplete":
        return "incomplete"
    if labels <= {"asked"}:
        return "unchecked"
    is_whole = result.get("verified", not result["unchecked"])
    return "verified" if labels == {"consistent"} and is_whole else "unconfirmed"
