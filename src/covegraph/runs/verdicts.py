"""What a result's verdicts come to, for counts and gates. Saved results may lack newer keys."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from covegraph.results import flags

# What a claim is called wherever claims are counted, worst first.
LABELS = ("inconsistent", "partial", "unsupported", "unverified", "asked", "consistent")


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
