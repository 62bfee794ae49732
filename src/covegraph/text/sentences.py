"""Find the prose sentences of a Markdown or plain text, as offsets into it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from sentencex import get_sentence_boundaries

from covegraph import limits
from covegraph.text.markup import MARK
from covegraph.text.words import Span, size

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_ROUND_BULLET = re.compile(r"^([ \t]*)[•◦▪‣](?= )", re.MULTILINE)
# Markdown reads "1984. It was" and a lone "42." as list markers, which would hide a fact.
_FALSE_MARKER = re.compile(r"^\d(?=\d{3,}[.)]|\d*\.\s*\Z)", re.MULTILINE)
_CODE = re.compile(r"`[^`]{1,200}`")
_CLOSERS = re.compile(rf"(?:[*_]+(?!\w)| ?(?:{MARK.pattern}))*")
_GERMAN_ORDINAL = re.compile(r"\b((?:[Aa]m|[Ii]m|[Vv]om|zum|bis|seit|[Dd]e[mnrs]) \d\d?)\.(?= \w)")
_FILLED_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_MORE_THAN_MARKERS = re.compile(r"[^\W\d_]|\d(?!\d*[.)]$)")
# An indented block is code unless it reads as sentences, with none of the signs of a program.
_INDENTED_PROSE = re.compile(r"(?![#/$])(?=.*(?:\w \w|。))[^={}_\\<>]*[.!?。！？][\"”)]?\s*")
_HTML_LAYOUT = re.compile(
    r"<(pre|script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<[/!]?(?!(?:a|b|i|u|em|strong|span|sup|sub|code|mark|td)\b)\w[^<>]*>",
    re.DOTALL | re.IGNORECASE,
)
_WINDOW = 4000  # the splitter is quadratic in the length of what it is given


def sentence_spans(text: str, headings: bool = False) -> list[Span]:
    """Sentences and table rows in order. Code, table headers and list markers are left out."""
    paragraphs = _paragraphs(text, headings)
    return [span for paragraph in paragraphs for span in _bounded(text, paragraph)]


def table_headers(text: str) -> dict[int, str]:
    """The header of each table row, by where the row's span starts."""
    if "|" not in text:
        return {}
    lines, header, found = [line.span(1) for line in _LINE.finditer(text)], "", {}
    for before, token in pairwise(_MARKDOWN.parse(text)):
        if token.type == "tr_open" and token.map:
            start, _ = _cells(text, lines[token.map[0]])
            if before.type == "thead_open":
                header = text[slice(*lines[token.map[0]])].strip("> \t").removeprefix("|")
            else:
                found[start] = header
    return found


def chunk_spans(text: str, words: int = 60) -> list[Span]:
    """Runs of whole sentences from one paragraph, each of up to `words` words if it can be.

    Nothing is left out: headings and code come as runs of whole lines.
    """
    chunks: list[Span] = []
    for block in _blocks(text):
        room = 0
        for start, end in _bounded(text, block):
            length = size(text[start:end])
            if length <= room:
                chunks[-1] = (chunks[-1][0], end)
                room -= length
            else:
                chunks.append((start, end))
                room = words - length
    return chunks


def split_paragraph(paragraph: str) -> list[Span]:
    """The sentences of one paragraph that holds no block markup."""
    plain = _CODE.sub(lambda code: "X" * len(code[0]), paragraph)
    plain = _GERMAN_ORDINAL.sub(r"\1 ", plain)
    plain = re.sub(r"[\s*_]", " ", MARK.sub(lambda mark: " " * len(mark[0]), plain))
    cuts = [0]
    for cut in _sentence_ends(plain):
        end = cuts[-1] + len(plain[cuts[-1] : cut].rstrip())
        closers = _CLOSERS.match(paragraph, end)
        cuts.append(closers.end() if closers else end)
    spans = (_trim(paragraph, start, end) for start, end in pairwise([*cuts, len(paragraph)]))
    return [(start, end) for start, end in spans if any(map(str.isalnum, paragraph[start:end]))]


def _bounded(text: str, spans: list[Span]) -> Iterator[Span]:
    """Cuts up what is longer than any sentence, since each of its claims would carry all of it."""
    for start, end in spans:
        while end - start > limits.SENTENCE_CHARS:
            head = text[start : start + limits.SENTENCE_CHARS]
            breaks = (head.rfind(mark, len(head) // 2) + 1 for mark in ("\n", "; ", ", ", " "))
            cut = start + next(filter(None, breaks), len(head))
            if text[start:cut].strip():
                yield _trim(text, start, cut)
            start = cut
        yield _trim(text, start, end)


def _blocks(text: str) -> Iterator[list[Span]]:
    """The sentences of each paragraph, and the lines that lie between paragraphs."""
    position = 0
    for paragraph in filter(None, _paragraphs(text)):
        yield _lines(text, position, paragraph[0][0])
        yield paragraph
        position = paragraph[-1][1]
    yield _lines(text, position, len(text))


def _lines(text: str, start: int, end: int) -> list[Span]:
    lines = _FILLED_LINE.finditer(text, start, end)
    return [line.span() for line in lines if _MORE_THAN_MARKERS.search(line[0])]


def _sentence_ends(plain: str) -> Iterator[int]:
    start = 0
    while start < len(plain):
        # Lone surrogates cannot cross into the splitter's native code.
        window = plain[start : start + _WINDOW].encode(errors="replace").decode()
        ends = [start + found["end_index"] for found in get_sentence_boundaries("en", window)]
        yield from ends[:-1]  # the last one may be the window's edge
        if start + _WINDOW >= len(plain):
            return
        start = ends[-2] if len(ends) > 1 else start + _WINDOW - 100


def _paragraphs(text: str, headings: bool = False) -> Iterator[list[Span]]:
    source = _FALSE_MARKER.sub("x", _ROUND_BULLET.sub(r"\1-", text))
    source = source.replace("\0", " ").replace("\ufeff", " ")
    lines = [line.span(1) for line in _LINE.finditer(source)]
    before = ""
    for token in _MARKDOWN.parse(source):
        own = lines[slice(*token.map)] if token.map and token.nesting == 0 else []
        pieces = []
        if token.type == "tr_open" and token.map and before != "thead_open":
            start, end = _cells(text, lines[token.map[0]])
            yield [(start, end)] * (start < end)
        elif token.type == "html_block":
            pieces = _html_prose(text, own[0][0], own[-1][1])
        elif token.type == "code_block" and _INDENTED_PROSE.fullmatch(token.content):
            pieces = [(own[0][0], text[own[0][0] : own[-1][1]])]
        elif own and before in ("paragraph_open", "heading_open" if headings else None):
            pieces = [_unwrap(text, source, own, token.content)]
        for start, flat in pieces:
            yield [(start + first, start + last) for first, last in split_paragraph(flat)]
        before = token.type


def _cells(text: str, line: Span) -> Span:
    start, end = line
    row = text[start:end]
    lead = len(row) - len(row.lstrip("> \t").removeprefix("|").lstrip())
    return start + lead, start + len(row.rstrip("| \t"))


def _html_prose(text: str, start: int, end: int) -> list[tuple[int, str]]:
    """The text between the tags that lay out a page, each piece with its offset."""
    block = _HTML_LAYOUT.sub(lambda tag: "\0" * len(tag[0]), text[start:end])
    return [(start + piece.start(), piece[0]) for piece in re.finditer(r"[^\0]+", block)]


def _unwrap(text: str, source: str, lines: list[Span], content: str) -> tuple[int, str]:
    """A paragraph's offset, and its text with each marker and line break turned into spaces."""
    filled = [(start, end) for start, end in lines if source[start:end].strip()]
    kept = [line.strip() for line in content.split("\n") if line.strip()]
    position = lines[0][0]
    pieces = []
    for (start, end), line in zip(filled, kept, strict=False):
        found = source.rfind(line, start, end)
        if found >= 0:
            pieces += [" " * (found - position), text[found : found + len(line)]]
            position = found + len(line)
    return lines[0][0], "".join(pieces)


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
