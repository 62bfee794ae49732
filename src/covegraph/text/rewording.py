"""Carrying a model's new wording of a sentence into the sentence as it was written."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from covegraph.text.markup import LINK_TARGET, masked, plain
from covegraph.text.words import Span, stems

Tokens = list[re.Match[str]]

_TOKEN = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d\u3040-\u9fff]+|[^\s\0]")


def confined(text: str, wording: str, spans: list[Span]) -> str:
    """The new `wording` of the text, less its changes to words outside those spans."""
    mask, wording = masked(text), plain(wording)
    old, new = list(_TOKEN.finditer(mask)), list(_TOKEN.finditer(wording))
    old_gaps, new_gaps, pieces = _gaps(old, mask), _gaps(new, wording), []
    for _, a, b, c, d in _blocks(old, new):
        start, end = old[max(min(a, b - 1), 0)].start(), old[min(max(a, b - 1), len(old) - 1)].end()
        is_idle = not stems(_stretch(text, old[a:b]) + " " + _stretch(wording, new[c:d]))
        if is_idle or any(start < last and first < end for first, last in spans):
            pieces += [new_gaps[at] + new[at][0] for at in range(c, d)]
        else:
            same = [token[0] for token in old[a:b]] == [token[0] for token in new[c:d]]
            gaps = [new_gaps[c], *old_gaps[a + 1 : b]] if same else old_gaps[a:b]
            pieces += [gap + token[0] for gap, token in zip(gaps, old[a:b], strict=True)]
    return " ".join("".join(pieces).replace("\0", "").split())


def reworded(text: str, wording: str) -> tuple[str, list[tuple[str, str]]]:
    """`text` in the new `wording` with its own markup, and each old and new phrase that differ."""
    wording, mask = plain(wording), masked(text)
    old, new = list(_TOKEN.finditer(mask)), list(_TOKEN.finditer(wording))
    old_gaps, gaps, changes = _gaps(old, text), _gaps(new, wording), []
    for tag, a, b, c, d in _blocks(old, new):
        if tag != "equal":
            changes.append((plain(_stretch(text, old[a:b])), _stretch(wording, new[c:d])))
        edges = zip(range(a, b + 1), range(c, d + 1), strict=False)
        for before, after in edges if tag == "equal" else [(a, c), (b, d)] * (tag == "replace"):
            if tag == "equal" and a < before < b:
                gaps[after] = old_gaps[before]
            elif (gap := old_gaps[before]).strip():
                gaps[after] = gap if gaps[after] else gap.rstrip() if after else gap.lstrip()
    result = "".join(
        gap + token for gap, token in zip(gaps, [*(t[0] for t in new), ""], strict=True)
    )
    for _, phrase in changes:  # the link was to what the phrase replaced
        result = re.sub(
            rf"\[([^][]*{re.escape(phrase or chr(0))}[^][]*)\]{LINK_TARGET}", r"\1", result
        )
    is_balanced = result.count("**") % 2 == text.count("**") % 2 and plain(result) == wording
    return result if is_balanced else wording, changes


def _blocks(old: Tokens, new: Tokens) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, [t[0] for t in old], [t[0] for t in new], False).get_opcodes()


def _gaps(tokens: Tokens, text: str) -> list[str]:
    edges = [0, *(edge for token in tokens for edge in token.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _stretch(text: str, tokens: Tokens) -> str:
    return text[tokens[0].start() : tokens[-1].end()] if tokens else ""
