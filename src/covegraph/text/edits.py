"""Replacing and removing passages of a text, with its layout kept."""

import re

_GONE = "\0"
_MARKER = r"[ \t>]*(?:[-*+]|\d{1,9}[.)])?[ \t]*"
_EMPTIED_LINE = re.compile(rf"^{_MARKER}{_GONE}[{_GONE} \t|*_]*(?:\n|\Z)", re.MULTILINE)
_EMPTIED_SECTION = re.compile(rf"^#+ .*\n[\s{_GONE}]*{_GONE}[\s{_GONE}]*(?=^#|\Z)", re.MULTILINE)
_NUMBERED = re.compile(r"([ \t]*)(\d{1,9})(?=[.)] )")


def replace_passages(text: str, edits: list[tuple[tuple[int, int], str]]) -> str:
    """`edits` holds spans in order, each with its new text. An empty one removes the passage."""
    parts, position = [], 0
    for (start, end), new in edits:
        parts += [text[position:start], new or _GONE]
        position = end
    edited = "".join([*parts, text[position:]])
    if all(new for _, new in edits):
        return edited
    if not any(new for _, new in edits) and "```" not in edited:
        return ""  # headings and bullets alone are no answer
    edited = _EMPTIED_SECTION.sub(f"{_GONE}\n", _renumbered(edited))
    edited = _EMPTIED_LINE.sub(_GONE, edited)
    edited = re.sub(rf"(?<=\n\n){_GONE}[{_GONE}\n]*", "", edited)
    edited = re.sub(rf"(?<! ) ?{_GONE}(?: {_GONE})*(?=\n|\Z)|(?<=\n){_GONE}+|{_GONE} ?", "", edited)
    return edited.strip("\n")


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
