"""Scoring what a graph flags in an answer against the spans that people marked as wrong."""

from collections.abc import Iterable, Sequence
from typing import Any

from covegraph.errors import InputError
from covegraph.evals.report import Labelled, Outcome
from covegraph.results import Result, Span, flags
from covegraph.rows import from_cell
from covegraph.text.sentences import sentence_spans

UNSCORED = 0.5  # the score of an answer in which no claim has a confidence


def read_spans(value: Any, text: str, place: str) -> tuple[Span, ...]:
    """A row's wrong spans, as positions in its text once that is stripped."""
    items = from_cell(value)
    if not isinstance(items, list):
        raise InputError(
            f"{place}: 'spans' is not a list. Write it as "
            '[{"start": 0, "end": 5}], or as [] for a clean answer.'
        )
    indent, length = len(text) - len(text.lstrip()), len(text.strip())
    spans = [_span(item, text, f"{place}: span {n}") for n, item in enumerate(items, 1)]
    return tuple([min(max(at - indent, 0), length) for at in span] for span in spans)


def _span(item: Any, text: str, place: str) -> Span:
    match item:
        case {"start": start, "end": end} | [start, end] if type(start) is type(end) is int:
            pass
        case _:
            raise InputError(
                f"{place} has no whole numbers for its start and end. "
                'Write it as {"start": 0, "end": 5}.'
            )
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"{place} runs from {start} to {end}, in a text of {len(text)} characters. "
            "Count characters from 0, and put the end after the start."
        )
    quoted = item.get("text") if isinstance(item, dict) else None
    if isinstance(quoted, str) and quoted.strip() != text[start:end].strip():
        raise InputError(
            f"{place} quotes {quoted!r}, but the text there is {text[start:end]!r}. "
            "Count characters from 0, and not bytes."
        )
    return [start, end]


def overlaps(span: Sequence[int], others: Iterable[Sequence[int]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def score_spans(text: str, wrong: Sequence[Span], result: Result | None) -> Outcome:
    """Without a result, the answer stands unflagged."""
    if not result:
        return _outcome(text, wrong, False, UNSCORED, [], text)
    marks = [claim["span"] for claim in result["claims"] if claim["span"] and flags(claim)]
    score = UNSCORED if result["score"] is None else result["score"]
    return _outcome(text, wrong, result["flagged"], score, marks, result["answer"])


def flag_everything(text: str, wrong: Sequence[Span]) -> Outcome:
    """The control. Where most answers hold an error, its F1 is hard to beat."""
    return _outcome(text, wrong, True, 0.0, [[0, len(text)]], text)


def _outcome(
    text: str, wrong: Sequence[Span], flagged: bool, score: float, marks: list[Span], answer: str
) -> Outcome:
    sentences = [
        (text[slice(*span)], overlaps(span, wrong), overlaps(span, marks))
        for span in sentence_spans(text, headings=True)
    ]
    clean = [(sentence, marked) for sentence, faulty, marked in sentences if not faulty]
    return Outcome(
        right=[sentence for sentence, faulty, marked in sentences if faulty and marked],
        wrong=[
            f"{'Missed' if faulty else 'Flagged, but clean'}: {sentence}"
            for sentence, faulty, marked in sentences
            if faulty != marked
        ],
        score=float(flagged == bool(wrong)),
        labelled=[Labelled(text=text, true=not wrong, confidence=score, flagged=flagged)],
        labelled_spans=list(wrong),
        flagged_spans=marks,
        counts={
            "labelled": 1,
            "faulty": bool(wrong),
            "flagged": flagged,
            "caught": flagged and bool(wrong),
            "clean_sentences": len(clean),
            "clean_unflagged": sum(not marked for _, marked in clean),
            "clean_unaltered": sum(sentence in answer for sentence, _ in clean),
            "wrong_sentences": len(sentences) - len(clean),
            "wrong_flagged": sum(faulty and marked for _, faulty, marked in sentences),
        },
    )
