"""How the final answer differs from the draft."""

import re
from difflib import SequenceMatcher
from typing import Literal

Change = tuple[Literal["kept", "removed", "added"], str]

# Roughly a sentence or a line. A wrong cut costs nothing, because words are compared next.
BREAK = re.compile(r"(?<=\n)|(?<=\S{4}[.!?])(?= )")
WORD = re.compile(r" ?(?:\w+|\S)|\s")
LEAD = re.compile(r"^ *(\d{1,3}[.)] +)?")  # what was only indented or renumbered has not changed
MOST_WORDS = 10_000  # comparing is quadratic, so a longer rewrite is shown whole


def changes(draft: str, answer: str) -> list[Change]:
    """Compare sentences, then words within those that changed."""
    old, new = BREAK.split(f"{draft}\n"), BREAK.split(f"{answer}\n")
    found: list[Change] = []
    for tag, a, b, c, d in _compare(old, new).get_opcodes():
        before, after = "".join(old[a:b]), "".join(new[c:d])
        found += [("kept", after)] if tag == "equal" else _words(before, after)
    return [change for change in found if change[1]]


def _words(before: str, after: str) -> list[Change]:
    old, new = WORD.findall(before), WORD.findall(after)
    rewritten: list[Change] = [("removed", before), ("added", after)]
    if len(old) + len(new) > MOST_WORDS:
        return rewritten
    words = _compare(old, new)
    if sum(block.size for block in words.get_matching_blocks()) <= min(len(old), len(new)) / 2:
        return rewritten  # chance matches would only confuse
    found: list[Change] = []
    for tag, a, b, c, d in words.get_opcodes():
        gone, come = "".join(old[a:b]), "".join(new[c:d])
        found += [("kept", come)] if tag == "equal" else [("removed", gone), ("added", come)]
    return found


def _compare(old: list[str], new: list[str]) -> SequenceMatcher[str]:
    a, b = ([LEAD.sub("", part) for part in side] for side in (old, new))
    return SequenceMatcher(None, a, b)
