"""Scoring a graph's verdicts on a text against people's labels for its sentences or claims."""

from covegraph.evals.data import Example
from covegraph.evals.report import Labelled, Outcome
from covegraph.results import Claim, Result, Span
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import fold, overlap

UNKNOWN = 0.5  # the confidence of a part that no claim covers


def score_labels(example: Example, result: Result | None) -> Outcome:
    """Without a result, the text stands unchecked, which scores what chance does."""
    text = example.text or ""
    answer, claims = (result["answer"], result["claims"]) if result else (text, [])
    parts = []
    for part, true in example.labels:
        start, end = _locate(part, text)
        nearby = [c for c in claims if c["span"] and c["span"][0] < end and start < c["span"][1]]
        # A labelled claim is one fact of its sentence, so only the values that it states count.
        about = [c for c in nearby if part in text or overlap(c["value"] or part, part) >= 0.5]
        refuted = any(claim["verdict"] == "inconsistent" for claim in about)
        parts.append(
            Labelled(
                text=part,
                true=true,
                confidence=min(map(_confidence, about), default=UNKNOWN),
                flagged=refuted or _lost(part, text[start:end], answer),
            )
        )
    outcome = _outcome(parts)
    outcome.labelled_spans = [_locate(part.text, text) for part in parts if not part.true]
    outcome.flagged_spans = [_locate(part.text, text) for part in parts if part.flagged]
    return outcome


def word_overlap(example: Example) -> Outcome:
    """The control: believe a part as far as its words are in the reference."""
    known = _vocabulary(example.reference)
    parts = []
    for part, true in example.labels:
        share = len(_vocabulary(part) & known) / max(1, len(_vocabulary(part)))
        parts.append(Labelled(text=part, true=true, confidence=share, flagged=False))
    # It ranks the parts and flags none, so it has only an AUC-PR.
    return Outcome(labelled=parts, counts={"labelled": len(parts)})


def _outcome(parts: list[Labelled]) -> Outcome:
    right = [part.text for part in parts if part.true != part.flagged]
    return Outcome(
        right=right,
        wrong=[part.text for part in parts if part.true == part.flagged],
        score=len(right) / len(parts) if parts else None,
        labelled=parts,
        counts={
            "labelled": len(parts),
            "agreed": len(right),
            "true": sum(part.true for part in parts),
            "false": sum(not part.true for part in parts),
            "true_standing": sum(part.true and not part.flagged for part in parts),
            "false_flagged": sum(part.flagged and not part.true for part in parts),
        },
    )


def _locate(part: str, text: str) -> Span:
    """Where a part is in the text, or else the sentence that shares most words with it."""
    if (start := text.find(part)) >= 0:
        return [start, start + len(part)]
    wanted = _vocabulary(part)
    spans = [list(span) for span in sentence_spans(text)] or [[0, len(text)]]
    return max(spans, key=lambda span: len(wanted & _vocabulary(text[slice(*span)])))


def _lost(part: str, source: str, answer: str) -> bool:
    """Whether the edit took words of the part away, even if it aimed at a neighbour."""
    if source in answer:
        return False
    # Short words come and go as a sentence is mended.
    shared = _vocabulary(part) & _vocabulary(source)
    needed = {word for word in shared if len(word) > 3 or word.isdigit()}
    sentences = (answer[slice(*span)] for span in sentence_spans(answer))
    return not any(needed <= _vocabulary(sentence) for sentence in sentences)


def _confidence(claim: Claim) -> float:
    if claim["confidence"] is not None:
        return claim["confidence"]
    return {"consistent": 1.0, "inconsistent": 0.0}.get(claim["verdict"] or "", UNKNOWN)


def _vocabulary(text: str | None) -> set[str]:
    return set(fold(text or "").split())
