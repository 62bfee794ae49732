"""How the final answer differs from the draft."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal

Change = tuple[Literal["kept", "removed", "added"], str]

# Roughly a sentence or a line. A wrong cut costs nothing, because words are compared next.
BREAK = re.compile(r"(?<=\n)|(?<=\S{4}[.!?])(?= )")
WORD = re.compile(r" ?(?:\w+|\S)|\s")
LEAD = re.compile(r"^ *(\d{1,3}[.)] +)?")  # what was only indented or renumbered has not changed
MOST_WORDS = 10_000  # comparing is quadratic, so a longer rewrite is shown whole


def merged(draft: str, answer: str) -> tuple[str, Sequence[tuple[int, int, str]]]:
    """Both as one text, and the spans of it that were removed or added."""
    found, spans, at = changes(draft, answer), [], 0
    for kind, text in found:
        if kind != "kept" and text.strip():
            spans.append((at + len(text) - len(text.lstrip()), at + len(text.rstrip()), kind))
        at += len(text)
    return "".join(text for _, text in found), spans


def changes(draft: str, answer: str) -> list[Change]:
    """Compare sentences, then words within those that changed."""
    old, new = BREAK.split(f"{draft}\n"), BREAK.split(f"{answer}\n")
    found: list[Change] = []
    for tag, a, b, c, d in _compare(old, new).get_opcodes():
        before, after = "".join(old[a:b]), "".join(new[c:d])
        found += _kept(before, after) if tag == "equal" else _words(before, after)
    return [change for change in found if change[1]]


def _words(before: str, after: str) -> list[Change]:
    old, new = WORD.findall(before), WORD.findall(after)
    rewritten = _replaced(before, after)
    if len(old) + len(new) > MOST_WORDS:
        return rewritten
    words = _compare(old, new)
    if sum(block.size for block in words.get_matching_blocks()) <= min(len(old), len(new)) / 2:
        return rewritten  # chance matches would only confuse
    found: list[Change] = []
    for tag, a, b, c, d in words.get_opcodes():
        gone, come = "".join(old[a:b]), "".join(new[c:d])
        found += _kept(gone, come) if tag == "equal" else _replaced(gone, come)
    return found


def _kept(before: str, after: str) -> list[Change]:
    """What now opens a line has lost the space that parted it from the words removed."""
    lost_space = before.startswith(" ") and not after.startswith(" ")
    return [("removed", " " * lost_space), ("kept", after)]


def _replaced(before: str, after: str) -> list[Change]:
    would_touch = bool(before[-1:].strip()) and after[:1].isalnum()
    return [("removed", before + " " * would_touch), ("added", after)]


def _compare(old: list[str], new: list[str]) -> SequenceMatcher[str]:
    a, b = ([LEAD.sub("", part) for part in side] for side in (old, new))
    return SequenceMatcher(None, a, b)
