"""Inline Markdown and HTML: telling a sentence's words from what is set around them."""

import re

LINK_TARGET = r"\((?:[^()\s]|\([^()\s]{0,100}\)){0,500}\)"
# A reference to a source: [1], [^2], [doc:3, page 12], 【4】, <sup>5</sup>, (source 6),
# ([Name, 2020](url))
MARK = re.compile(
    rf"\[\^?\d{{1,3}}(?:[,–-] ?\d{{1,3}}){{0,9}}\](?:{LINK_TARGET})?|【[^】]{{1,60}}】"
    r"|\[(?i:doc|source|ref|page|cit)[^][]{0,60}\](?!\()|(?<=[^\w\s])<sup>[^<]{1,40}</sup>"
    r"|\((?i:passage|source|document|doc|ref)s? \d{1,3}(?:(?:, | and | & )\d{1,3}){0,9}\)"
    rf"|\(\[[^][]{{1,200}}\]{LINK_TARGET}\)"
)
_MARKUP = re.compile(
    rf"(`[^`]{{1,200}}`)|{MARK.pattern}|\[(?=[^][]{{1,200}}\]\()|\]{LINK_TARGET}"
    r"|\*{2,3}|(?<![\w*])[*_](?=\w)|(?<=[\w.!?])[*_](?![\w*])"
    r"|</?(?:a|b|i|u|em|strong|span|code|mark|td)\b[^<>]{0,500}>"
)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_ROW_NUMBER = re.compile(r"\W*(?:(?:No|Nr|Row)\W*)?", re.IGNORECASE)


def masked(text: str) -> str:
    """The text with NUL over its markup, so that offsets still hold. Code stays."""
    return _MARKUP.sub(lambda found: found[1] or "\0" * len(found[0]), text)


def plain(text: str) -> str:
    bare = re.sub(r" \0+(?=[.,;:!?]|$)", "", masked(text))
    return " ".join(bare.replace("\0", "").split())


def reading(passage: str, header: str = "") -> str:
    """What a passage says, in plain text. A table row's cells get their columns' names."""
    if not header:
        return plain(passage)
    cells = zip(_CELL_EDGE.split(header), _CELL_EDGE.split(passage), strict=False)
    named = ((plain(name), plain(cell)) for name, cell in cells)
    said = [pair for pair in named if pair[1] and not _numbers_its_row(*pair)]
    return ", ".join(": ".join(filter(None, pair)) for pair in said)


def _numbers_its_row(name: str, cell: str) -> bool:
    return cell.rstrip(".").isdigit() and bool(_ROW_NUMBER.fullmatch(name))
