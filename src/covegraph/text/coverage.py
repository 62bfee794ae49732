"""Ties a model's statements to the sentence that they restate, and finds what they left out."""

import re
from itertools import pairwise

from covegraph.text.figures import lookalike
from covegraph.text.markup import masked
from covegraph.text.questions import YES_OR_NO
from covegraph.text.words import NEGATIONS, Span, Word, mentions, stems, words

_LABEL = re.compile(r"\0*[^\0:.]{1,40}(?::\0+|\0+:) (?=\S)")  # as in "**Launch:** The ..."
_DENIED = re.compile(
    r"(?:\b(?:not|never|no|cannot)|n['’]t) (?!only)((?:(?!\b(?:but|and)\b)[^,;:.])*)"
)
_MOST_ADDED = 2  # ordinary words, such as the verb that a table row lacks


def stated_words(passage: str, reading: str) -> list[Word]:
    """The passage's words that some statement has to hold. Marks and row numbers need none."""
    mask, read = masked(passage), set(stems(reading))
    opening = _LABEL.match(mask) or YES_OR_NO.match(mask)
    found = [word for word in words(mask) if word.stem in read]
    return [word for word in found if not opening or word.start >= opening.end()]


def added_words(statement: str, reading: str, context: str) -> list[str]:
    known = {*stems(reading), *stems(context)}
    return [statement[w.start : w.end] for w in words(statement) if w.stem not in known]


def new_names(statement: str, known: str) -> list[str]:
    """Its names and figures that `known` lacks. A capital at the start makes no name."""
    added = added_words(statement.partition(" ")[2], known, "")
    return [word for word in added if word[0].isdigit() or (word.istitle() and word != "I")]


def is_faithful(statement: str, reading: str, context: str) -> bool:
    """Whether it keeps to the sentence. A model that restates a mistake is apt to mend it."""
    added = added_words(statement, reading, context)
    if len(added) > _MOST_ADDED or any(word[0].isdigit() or word.istitle() for word in added):
        return False
    if "by" in added:  # "was bought by" swaps the roles and keeps the order
        return False
    if lookalike(statement, reading):  # signs and currencies are no words
        return False
    ours, theirs = stems(statement), stems(reading)
    opening = YES_OR_NO.match(reading)
    if NEGATIONS & set(ours) and not NEGATIONS & set(theirs) and not (opening and opening[2]):
        return False
    # "She did not win A or B" is not "She did not win A" and "She won B".
    denied = {stem for scope in _DENIED.findall(reading) for stem in stems(scope)}
    if not NEGATIONS & set(ours) and any(theirs.count(stem) == 1 for stem in denied & set(ours)):
        return False
    # A phrase may move, as "In 1891," does to the end. Swapped roles take two steps back.
    places = [theirs.index(stem) for stem in ours if theirs.count(stem) == 1 == ours.count(stem)]
    return sum(later < earlier for earlier, later in pairwise(places)) <= 1


def repeats(statement: str, reading: str, before: str) -> bool:
    """Whether it restates the sentence before. An answer may restate a question, as "Yes" does."""
    borrowed = [word for word in added_words(statement, reading, "") if not word[0].isupper()]
    is_question = before.endswith(("?", "？"))
    return len(borrowed) > _MOST_ADDED and mentions(before, statement) and not is_question


def tile(passage: str, stated: list[Word], statements: list[set[str]]) -> list[Span]:
    """A span for each statement, given its stems. Together they cover the passage."""
    hulls = []
    for ours in statements:
        others = {stem for theirs in statements if theirs is not ours for stem in theirs}
        held = [word for word in stated if word.stem in ours]
        own = [word for word in held if word.stem not in others] or held
        hulls.append((own[0].start, own[-1].end) if own else (0, len(passage)))
    spans, reached, last = list(hulls), 0, max(end for _, end in hulls)
    for index in sorted(range(len(hulls)), key=hulls.__getitem__):
        start, end = hulls[index]
        if start > reached:  # the words between two statements lead into the later one
            start -= len(passage[reached:start].lstrip(" ,;:|，；") if reached else passage[:start])
        spans[index], reached = (start, len(passage) if end == last else end), max(reached, end)
    return spans
