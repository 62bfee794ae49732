"""The parts of a sentence that a question can test."""

import re

from covegraph.text.clauses import JOINT
from covegraph.text.names import ORDINARY
from covegraph.text.values import fact_spans, kind, mentions
from covegraph.text.words import blank, fold

Span = tuple[int, int]

_DESCRIBED = re.compile(r"\b(?:is|was) an? (?:(?:former|retired|\|+) )*(?=[a-z])")
_ENDS_DESCRIPTION = re.compile(r"$|[,.;]| (?:of|that|[a-z]{2,}ed|made|best)\b")
_WEAK = re.compile(r"one|first|second|half|both|a \w+", re.IGNORECASE)
_ASKS_WHO = re.compile(r"\W*(who|which)\b", re.IGNORECASE)
_FREE_WORDS = 4  # this many words after the last value say something of their own


def asserted_spans(sentence: str, query: str) -> list[Span]:
    """Names, dates, numbers and descriptions, in order, and then whatever else it says.

    A sentence with none of those is one assertion. A question or a lead-in is none.
    """
    facts = fact_spans(sentence)
    spans = [span for span in facts if _is_news(sentence, span, query)]
    spans = sorted(spans + _descriptions(blank(sentence, facts)))
    end = len(sentence.rstrip(" .!。*"))
    if sentence.endswith(("?", "？")) or not re.search(r"\w", sentence):
        return []
    if not spans:
        return [] if sentence.rstrip("*").endswith(":") else [(0, end)]
    joint = JOINT.search(sentence, spans[-1][1], end)
    start = joint.end() if joint and joint.start() - spans[-1][1] < 20 else spans[-1][1]
    start = end - len(sentence[start:end].lstrip(' ,)"”*'))
    words = [word for word in fold(sentence[start:end]).split() if word not in ORDINARY]
    return [*spans, (start, end)] if len(words) >= _FREE_WORDS else spans


def _is_news(sentence: str, span: Span, query: str) -> bool:
    """False for what the sentence is about, as opposed to what it says of that."""
    start, end = span
    text = sentence[start:end]
    if _WEAK.fullmatch(text):
        return False
    if kind(text) != "name":
        return True
    if mentions(query, text) or sentence[end : end + 2] in ("'s", "’s"):
        return False
    opens = re.fullmatch(r"[\W_]*(The |An? )?", sentence[:start])
    return not opens or bool(_ASKS_WHO.match(query) and not _shares_word(text, query))


def _shares_word(name: str, query: str) -> bool:
    return any(word in fold(query).split() for word in fold(name).split())


def _descriptions(sentence: str) -> list[Span]:
    """ "Poet" and "stage actor" in "She was an Irish poet and stage actor who ..."."""
    spans: list[Span] = []
    if not (described := _DESCRIBED.search(sentence)):
        return spans
    position = described.end()
    while link := re.compile(r", and |, | and " if spans else "").match(sentence, position):
        start = end = link.end()
        while word := re.compile(r" ?([a-z][a-z-]+)\b").match(sentence, end):
            if word[1] in ORDINARY or (end > start and _stops(sentence, end)):
                break
            end = word.end()
        if end == start or len(sentence[start:end].split()) > 3 or sentence[end : end + 3] == " of":
            break
        spans.append((start, end))
        position = end
    return spans


def _stops(sentence: str, position: int) -> bool:
    return bool(_ENDS_DESCRIPTION.match(sentence, position) or JOINT.match(sentence, position))
