"""Scoring lists and short answers against gold answers."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from covegraph.evals.report import Outcome, Scoring
from covegraph.results import NOTHING_CONFIRMED, Claim
from covegraph.text.lists import list_items
from covegraph.text.words import fold

REFUSAL = re.compile(
    r"\W*(I['’]m sorry|I apologi[sz]e|I( do not| don['’]t) (know|have)|I could( not|n['’]t) find)\b"
)


def abstains(answer: str | None) -> bool:
    return not answer or answer.strip() in ("", NOTHING_CONFIRMED) or bool(REFUSAL.match(answer))


def title_key(item: str) -> str:
    """What two spellings of a name share: "Amélie (2001 film)" is "amelie"."""
    return fold(re.sub(r"(?<=\S)\s+\([^()]*\)\W*$", "", item))


def span_key(item: str) -> str:
    """MultiSpanQA's official normalisation."""
    item = unicodedata.normalize("NFC", item)  # one spelling for each accented letter
    bare = item.lower().translate(str.maketrans("", "", string.punctuation))
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", bare).split())


class Gold:
    """One question's gold answers."""

    def __init__(self, answers: Sequence[str], scoring: Scoring) -> None:
        self.official = scoring == "qa"
        self.key: Callable[[str], str] = span_key if self.official else title_key
        self.keys = {self.key(answer) for answer in answers}

    def __contains__(self, item: str) -> bool:
        return self.key(item) in self.keys

    def items(self, answer: str | None) -> list[str]:
        """An answer's distinct items, in order."""
        distinct: dict[str, str] = {}
        for item in [] if abstains(answer) else list_items(answer or ""):
            distinct.setdefault(self.key(item), item)
        return [item for key, item in distinct.items() if key]

    def score(self, items: list[str], drafted: list[str]) -> Outcome:
        given, draft = set(map(self.key, items)), set(map(self.key, drafted))
        right, wrong = given & self.keys, given - self.keys
        counts: dict[str, float] = {
            "right": len(right),
            "wrong": len(wrong),
            "abstained": not given,
            "draft_right": len(draft & self.keys),
            "draft_wrong": len(draft - self.keys),
            "kept_right": len(right & draft),
            "kept_wrong": len(wrong & draft),
            "corrected_right": len(right - draft),
            "corrected_wrong": len(wrong - draft),
            "given": len(given),
            "gold": len(self.keys),
        }
        score = len(right) / len(given) if given else None
        if self.official:
            counts["given"] = max(1, len(given))  # so an abstention costs precision too
            counts["partial_given"] = sum(_overlap(span, self.keys) for span in given)
            counts["partial_gold"] = sum(_overlap(span, given) for span in self.keys)
            score = 2 * len(right) / (counts["given"] + counts["gold"])
        return Outcome(
            right=[item for item in items if item in self],
            wrong=[item for item in items if item not in self],
            score=score,
            counts=counts,
        )


def claims_about(item: str, claims: list[Claim], draft: str) -> list[Claim]:
    """The claims that test one item of the draft."""

    def subject(claim: Claim) -> str:
        return title_key(draft[slice(*claim["span"])] if claim["span"] else claim["text"])

    key = title_key(item)
    return (
        [claim for claim in claims if subject(claim) == key]
        or [claim for claim in claims if title_key(claim["value"] or "") == key]
        or [c for c in claims if f" {key} " in f" {subject(c)} " or f" {subject(c)} " in f" {key} "]
    )


def _overlap(span: str, others: set[str]) -> float:
    """The longest substring shared with any of the others, over the span's own length."""
    sizes = (
        SequenceMatcher(None, span, other, False).find_longest_match().size for other in others
    )
    return max(sizes, default=0) / max(1, len(span))
