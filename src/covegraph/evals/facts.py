"""FActScore: the share of an answer's atomic facts that its reference supports."""

import math
from collections.abc import Sequence

from covegraph.evals.answers import title_key
from covegraph.evals.report import Outcome

FULL_LENGTH = 10  # facts; the optional length penalty applies below this


def score_facts(
    supported: list[str],
    unsupported: list[str],
    draft: Outcome | None = None,
    corrections: Sequence[str] = (),
) -> Outcome:
    """Rewording changes the facts' text, so what was kept of the draft is told by count."""
    total = len(supported) + len(unsupported)
    score = len(supported) / total if total else None
    counts: dict[str, float] = {
        "facts": total,
        "responded": bool(total),
        "abstained": not total,
        "support": score or 0,
        "penalised_support": score * min(1, math.exp(1 - FULL_LENGTH / total)) if score else 0,
    }
    values = [f" {title_key(correction)} " for correction in corrections]
    before = (draft.right, draft.wrong) if draft else (supported, unsupported)
    for side, facts, drafted in zip(
        ["right", "wrong"], [supported, unsupported], before, strict=True
    ):
        new = [f" {title_key(fact)} " for fact in facts if fact not in drafted]
        corrected = sum(any(value in fact for value in values) for fact in new)
        counts[side] = len(facts)
        counts[f"draft_{side}"] = len(drafted)
        counts[f"corrected_{side}"] = corrected
        # More supported facts than the draft had were not kept, but more unsupported ones count.
        counts[f"kept_{side}"] = len(facts) - corrected
    counts["kept_right"] = min(counts["kept_right"], counts["draft_right"])
    return Outcome(right=supported, wrong=unsupported, score=score, counts=counts)
