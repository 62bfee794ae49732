"""What a result's verdicts come to, for counts and gates. Saved results may lack newer keys."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from covegraph.results import flags


def was_checked(result: Mapping[str, Any]) -> bool:
    """Whether any claim was decided, for or against."""
    return any(flags(claim) or claim["verdict"] == "consistent" for claim in result["claims"] or [])


def count_verdicts(result: Mapping[str, Any]) -> Counter[str]:
    return Counter(
        checked=int(was_checked(result)),
        flagged=int(any(map(flags, result["claims"] or []))),
        verified=int(bool(result.get("verified"))),
    )
