"""Making a sentence stand alone with no model, by naming what it is about."""

import re

from covegraph.text.questions import YES_OR_NO
from covegraph.text.words import Span, mentions, one_line, stems, words

_PRONOUN = re.compile(
    r"(?:\w+, )?(?:he|she|it|they|his|her|its|their)\b(?! is \w+ (to|that))", re.I
)
_OPENING = re.compile(r"[^,]{0,40}, (?![a-z]+ \w+,)")  # as in "In 1891, ", but not "Ann, a poet, "
_VERB = re.compile(r" (?:are|were|have|had|can|will|[a-z]+s|[a-z]+ed)\b|:|\W*$")
_QUERY_CHARS = 300


def standing_alone(sentence: str, query: str, before: str, lead: str) -> str:
    """For one, "It costs $49" becomes "Starter: It costs $49", which no other plan can back.

    A pronoun is left in place, since a wrong guess at it would change what the sentence says.
    """
    query = one_line(query)[-_QUERY_CHARS:]
    if YES_OR_NO.match(sentence) and len(stems(sentence)) == 1:
        return f"{query} {sentence}".strip()
    if not _PRONOUN.match(sentence):
        has_own = any(stems(name) != stems(sentence) for name in _subject(sentence))
        names = [] if has_own else _names(lead)
    elif before:
        names = _subject(before[opening.end() :] if (opening := _OPENING.match(before)) else before)
    else:
        names = _names(query)
    is_clear = len(names) == 1 and not mentions(sentence, names[0])
    return f"{names[0]}: {sentence}" if is_clear else sentence


def _subject(text: str) -> list[str]:
    """The name that it opens with, if any."""
    return [name for name in _names(text)[:1] if stems(text)[0] == stems(name)[0]]


def _names(text: str) -> list[str]:
    """Runs of capitalised words. A text's first word needs a verb, a colon or the end."""
    runs: list[Span] = []
    for _, start, end in words(text):
        if runs and text[runs[-1][1] : start] in " -" and not text[start].islower():
            runs[-1] = runs[-1][0], end
        elif text[start].isupper():
            runs.append((start, end))
    return [text[a:b] for a, b in runs if a or " " in text[a:b] or _VERB.match(text, b)]
