"""Inline Markdown and HTML: telling a sentence's words from what is set around them."""

import re
from difflib import SequenceMatcher

_TARGET = r"\((?:[^()\s]|\([^()\s]{0,100}\)){0,500}\)"
# A reference to a source: [1], [^2], [doc:3, page 12], 【4】, <sup>5</sup>, ([Name, 2020](url))
MARK = re.compile(
    rf"\[\^?\d{{1,3}}(?:[,–-] ?\d{{1,3}}){{0,9}}\](?:{_TARGET})?|【[^】]{{1,60}}】"
    r"|\[(?i:doc|source|ref|page|cit)[^][]{0,60}\](?!\()|(?<=[^\w\s])<sup>[^<]{1,40}</sup>"
    rf"|\(\[[^][]{{1,200}}\]{_TARGET}\)"
)
_MARKUP = re.compile(
    rf"(`[^`]{{1,200}}`)|{MARK.pattern}|\[(?=[^][]{{1,200}}\]\()|\]{_TARGET}"
    r"|\*{2,3}|(?<![\w*])[*_](?=\w)|(?<=[\w.!?])[*_](?![\w*])"
    r"|</?(?:a|b|i|u|em|strong|span|code|mark|td)\b[^<>]{0,500}>"
)
_TOKEN = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d\u3040-\u9fff]+|[^\s\0]")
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


def reworded(text: str, wording: str) -> tuple[str, list[tuple[str, str]]]:
    """`text` in the new `wording` with its own markup, and each old and new phrase that differ."""
    wording, mask = plain(wording), masked(text)
    old, new = list(_TOKEN.finditer(mask)), list(_TOKEN.finditer(wording))
    blocks = SequenceMatcher(None, [t[0] for t in old], [t[0] for t in new], False).get_opcodes()
    old_gaps, gaps, changes = _gaps(old, text), _gaps(new, wording), []
    for tag, a, b, c, d in blocks:
        if tag != "equal":
            changes.append((plain(_stretch(text, old[a:b])), _stretch(wording, new[c:d])))
        edges = zip(range(a, b + 1), range(c, d + 1), strict=False)
        for before, after in edges if tag == "equal" else [(a, c), (b, d)] * (tag == "replace"):
            if old_gaps[before].strip() or (tag == "equal" and a < before < b):
                gaps[after] = old_gaps[before]
    result = "".join(
        gap + token for gap, token in zip(gaps, [*(t[0] for t in new), ""], strict=True)
    )
    for _, phrase in changes:  # the link was to what the phrase replaced
        result = re.sub(rf"\[([^][]*{re.escape(phrase or chr(0))}[^][]*)\]{_TARGET}", r"\1", result)
    is_balanced = result.count("**") % 2 == text.count("**") % 2 and plain(result) == wording
    return result if is_balanced else wording, changes


def _gaps(tokens: list[re.Match[str]], text: str) -> list[str]:
    edges = [0, *(edge for token in tokens for edge in token.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _stretch(text: str, tokens: list[re.Match[str]]) -> str:
    return text[tokens[0].start() : tokens[-1].end()] if tokens else ""
