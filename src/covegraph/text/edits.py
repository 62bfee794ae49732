"""Replacing and removing passages of a text, with its layout kept."""

import re

from covegraph.text.words import Span

_GONE = "\0"  # stands where a passage was, until the layout around it has been tidied
_MARKER = r"[ \t>|]*+(?:[-*+]|\d{1,9}[.)])?[ \t]*"
_ONLY_GONE = rf"\s*+{_GONE}[\s{_GONE}]*"
_EMPTIED_LINE = re.compile(rf"^{_MARKER}{_GONE}[{_GONE} \t|*_]*(?:\n|\Z)", re.MULTILINE)
_EMPTIED_TABLE = re.compile(rf"^.*\n\|[-:| ]+\n{_GONE}+(?=\n|\Z)", re.MULTILINE)
_EMPTIED_SECTION = re.compile(rf"^#+ .*\n{_ONLY_GONE}(?=^#|\Z)", re.MULTILINE)
_NUMBERED = re.compile(r"([ \t]*)(\d{1,9})(?=[.)] )")


def replace_passages(text: str, edits: list[tuple[Span, str]]) -> str:
    """`edits` holds spans in order, each with its new text. An empty one removes the passage."""
    parts, position = [], 0
    for (start, end), new in edits:
        parts += [text[position:start], new or _gap(text[start:end])]
        position = end
    edited = "".join([*parts, text[position:]])
    if all(new for _, new in edits):
        return edited
    if not any(new for _, new in edits) and not re.search("```|~~~", edited):
        return ""  # headings and bullets alone are no answer
    newline = "\r\n" if "\r\n" in text else "\n"
    lead = text[: len(text) - len(text.lstrip("\r\n"))]  # a stream may have sent it already
    return lead + _tidied(edited.replace("\r\n", "\n")).replace("\n", newline)


def _gap(passage: str) -> str:
    """Bold type that goes on into another passage has to keep its mark."""
    if passage.count("**") % 2 == 0:
        return _GONE
    return "**" * passage.startswith("**") + _GONE + "**" * passage.endswith("**")


def _tidied(text: str) -> str:
    text = re.sub(rf"{_GONE}(?: {_GONE})+", _GONE, text).replace(f"**{_GONE}**", _GONE)
    text = re.sub(rf"(?<=\n){_GONE} (?=\S)", "", text)
    text = _EMPTIED_SECTION.sub(f"{_GONE}\n", _renumbered(text))
    text = _EMPTIED_TABLE.sub(_GONE, _EMPTIED_LINE.sub(_GONE, text))
    text = re.sub(rf"(?<=\n\n){_GONE}[{_GONE}\n]*", "", text)
    text = re.sub(rf"(?<! ) {_GONE}(?=\n|\Z|\*\*)|(?<=\n){_GONE}+|{_GONE} ?", "", text)
    return text.strip("\n")


def _renumbered(text: str) -> str:
    """Closes the gaps that emptied items will leave in numbered lists."""
    lines = text.split("\n")
    removed: dict[str, int] = {}  # by indentation
    for index, line in enumerate(lines):
        if not (item := _NUMBERED.match(line)):
            continue
        indent, number = item[1], int(item[2])
        removed[indent] = removed.get(indent, 0) if number > 1 else 0
        if _EMPTIED_LINE.match(line):
            removed[indent] += 1
        elif removed[indent]:
            lines[index] = f"{indent}{max(number - removed[indent], 1)}{line[item.end() :]}"
    return "\n".join(lines)
