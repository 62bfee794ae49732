"""Finds where a tool's result repeats what the tool was asked."""

import re

from covegraph.text.words import Span

GAP = "…"
_LETTER = r"[^\W_\u3040-\u9fff]"  # Chinese and Japanese put no space between words
_BETWEEN = r"(?:%20|[\W_])*"


def echoes(text: str, asked: str) -> list[Span]:
    """Where the text has those very words in a row, in any case and with any punctuation."""
    words = re.findall(r"[^\W_]+", asked)
    if not words:
        return []
    said = _BETWEEN.join(map(re.escape, words))
    whole = rf"(?<!{_LETTER})(?<!\d[.,]){said}(?!{_LETTER}|[.,]\d)"
    return [found.span() for found in re.finditer(whole, text, re.IGNORECASE)]


def without(text: str, spans: list[Span]) -> str:
    """The text with a gap in place of each span. They are in order, and do not overlap."""
    for start, end in reversed(spans):
        text = text[:start] + GAP + text[end:]
    return text
