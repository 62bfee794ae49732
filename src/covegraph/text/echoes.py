"""Finds where a tool's result repeats what the tool was asked."""

import re

from covegraph.text.words import Span

GAP = "…"
# In Chinese and Japanese each character is a word, and in a URL "%20" is a space.
_WORD = re.compile(r"%20|([\u3040-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_\u3040-\u9fff]+)")


def echoes(text: str, asked: str) -> list[Span]:
    """Where the text has those very words in a row, in any case and with any punctuation."""
    wanted = [word.casefold() for word in _WORD.findall(asked) if word]
    found = [word for word in _WORD.finditer(text) if word[1]]
    said = [word[1].casefold() for word in found]
    spans, at = [], 0
    while wanted and at < len(said):
        if said[at : at + len(wanted)] == wanted:
            spans.append((found[at].start(), found[at + len(wanted) - 1].end()))
            at += len(wanted)
        else:
            at += 1
    return spans


def without(text: str, spans: list[Span]) -> str:
    """The text with a gap in place of each span. They are in order, and do not overlap."""
    for start, end in reversed(spans):
        text = text[:start] + GAP + text[end:]
    return text
