"""Where a text that is still being written can be cut, so that what follows changes nothing."""

import re

from covegraph.text.sentences import sentence_spans

_BOUNDARY = re.compile(r"[.!?…。！？؟।\n]")
_LOOK_BACK = 40  # characters after a boundary in which the next sentence shows itself
_FIRST_WORD = re.compile(r"\W*(?:\w+\W|[^\x00-\u2e7f])")  # or a letter of a script with no spaces
_FENCE = re.compile(r"\s*\n[ \t]*(?:```|~~~)")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")
_REST_OF_ROW = re.compile(r"[ \t|]*\||")
# Whether these are prose or code depends on the rest of their block.
_UNSURE_BLOCK = re.compile(r" {4}|\t| {0,3}<")
# A sentence does not end between a pair, and a citation in brackets belongs to the one before it.
_BRACKETS = ["()", "[]", "{}", "“”", "«»", "「」", "（）", "【】"]
_MARKS = ['"', "`", "**"]
_OPEN_TAG_OR_QUOTE = re.compile(
    r"<\w[^<>]*$|<sup>[^<]*$|(?<!\w)['‘]\w(?:[^'’]|(?<=\w)['’](?=\w|$))*$"
)


def may_have_settled(text: str, known: int) -> bool:
    """A quick test of what came after the first `known` characters, for use on every token."""
    return bool(_BOUNDARY.search(text, max(known - _LOOK_BACK, 0)))


def settled_ends(text: str, after: int = 0) -> list[int]:
    """The length of each opening, over `after`, whose sentences will be those of the whole."""
    spans = sentence_spans(text, headings=True)
    next_starts = [*(start for start, _ in spans[1:]), None]
    return [
        _with_rest_of_row(text, end)
        for (start, end), following in zip(spans, next_starts, strict=False)
        if end > after and _is_settled(text, start, end, following)
    ]


def through_last_sentence(text: str) -> str:
    """Without the headings and layout at its end, which go if nothing comes to stand under them."""
    spans = sentence_spans(text)
    return text[: _with_rest_of_row(text, spans[-1][1])] if spans else ""


def _is_settled(text: str, start: int, end: int, following: int | None) -> bool:
    line = _line_at(text, start)
    if _FENCE.match(text, end):
        return not _UNSURE_BLOCK.match(line)
    if following is None or not (word := _FIRST_WORD.match(text, following)):
        return False
    between = text[end:following]
    if "|" in line and "\n" not in between:  # it may yet turn out to be a table's header
        return False
    if _UNSURE_BLOCK.match(line) and _UNSURE_BLOCK.match(_line_at(text, following)):
        return False
    if _PARAGRAPH_BREAK.search(between):
        return True
    paragraph = _PARAGRAPH_BREAK.split(text[:end])[-1]
    ahead = text[end : word.end() - 1]
    may_be_citation = ahead.lstrip()[:1] in ("(", "[", "【", "<", "")
    return not (_is_open(paragraph) or (may_be_citation and _is_open(text[end:])))


def _is_open(text: str) -> bool:
    return (
        any(text.count(opening) > text.count(closing) for opening, closing in map(tuple, _BRACKETS))
        or any(text.count(mark) % 2 for mark in _MARKS)
        or bool(_OPEN_TAG_OR_QUOTE.search(text))
    )


def _line_at(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :].partition("\n")[0]


def _with_rest_of_row(text: str, end: int) -> int:
    rest = _REST_OF_ROW.match(text, end)
    return rest.end() if rest else end
