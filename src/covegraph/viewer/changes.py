"""How the final answer differs from the draft."""

import re
from difflib import SequenceMatcher
from typing import Literal

Change = tuple[Literal["kept", "removed", "added"], str]

NUMBERING = re.compile(r"^\s*\d+[.)]\s+")
WORD = re.compile(r"[^\S\n]?(?:\w+|\S)|\s")


def changes(draft: str, answer: str) -> list[Change]:
    """Compare lines, then words within changed lines. What is kept or added spells the answer."""
    old, new = (f"{text}\n".splitlines(keepends=True) for text in (draft, answer))
    # An item that was only renumbered has not changed.
    lines = SequenceMatcher(None, *([NUMBERING.sub("", x) for x in side] for side in (old, new)))
    found: list[Change] = []
    for tag, a, b, c, d in lines.get_opcodes():
        before, after = "".join(old[a:b]), "".join(new[c:d])
        found += [("kept", after)] if tag == "equal" else _words(before, after)
    return [change for change in found if change[1]]


def _words(before: str, after: str) -> list[Change]:
    old, new = WORD.findall(before), WORD.findall(after)
    words = SequenceMatcher(None, *([x.lstrip(" ") for x in side] for side in (old, new)))
    shared = sum(block.size for block in words.get_matching_blocks())
    if shared <= min(len(old), len(new)) / 2:  # a rewrite: chance matches would only confuse
        return [("removed", before), ("added", after)]
    found: list[Change] = []
    for tag, a, b, c, d in words.get_opcodes():
        gone, come = "".join(old[a:b]), "".join(new[c:d])
        found += [("kept", come)] if tag == "equal" else [("removed", gone), ("added", come)]
    return found
