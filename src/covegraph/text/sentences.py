"""Find the prose sentences of a Markdown or plain text, as offsets into it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from sentencex import get_sentence_boundaries

from covegraph import limits
from covegraph.text.words import Span

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_ROUND_BULLET = re.compile(r"^([ \t]*)[•◦▪‣](?= )", re.MULTILINE)
# Markdown reads "1984. It was" and a lone "42." as list markers, which would hide a fact.
_FALSE_MARKER = re.compile(r"^\d(?=\d{3,}[.)]|\d*\.\s*\Z)", re.MULTILINE)
_CODE = re.compile(r"`[^`]{1,200}`")
_CLOSERS = re.compile(r"(?:[*_]+(?!\w))?")
_FILLED_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_MORE_THAN_MARKERS = re.compile(r"[^\W\d_]|\d(?!\d*[.)]$)")
_WINDOW = 4000  # the splitter is quadratic in the length of what it is given


def sentence_spans(text: str) -> list[Span]:
    """Sentences in order. Code, headings, table headers and list markers are left out."""
    return [span for paragraph in _paragraphs(text) for span in _bounded(text, paragraph)]


def chunk_spans(text: str, words: int = 60) -> list[Span]:
    """Runs of whole sentences from one paragraph, each of up to `words` words if it can be.

    Nothing is left out: headings and code come as runs of whole lines.
    """
    chunks: list[Span] = []
    for block in _blocks(text):
        room = 0
        for start, end in _bounded(text, block):
            size = _size(text[start:end])
            if size <= room:
                chunks[-1] = (chunks[-1][0], end)
                room -= size
            else:
                chunks.append((start, end))
                room = words - size
    return chunks


def split_paragraph(paragraph: str) -> list[Span]:
    """The sentences of one paragraph that holds no block markup."""
    plain = _CODE.sub(lambda code: "X" * len(code[0]), paragraph)
    plain = re.sub(r"[\s*_]", " ", plain)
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


def _paragraphs(text: str) -> Iterator[list[Span]]:
    source = _FALSE_MARKER.sub("x", _ROUND_BULLET.sub(r"\1-", text))
    source = source.replace("\0", " ").replace("\ufeff", " ")
    lines = [line.span(1) for line in _LINE.finditer(source)]
    for before, token in pairwise(_MARKDOWN.parse(source)):
        if token.map is None:
            continue
        if token.type == "tr_open" and before.type != "thead_open":
            start, end = lines[token.map[0]]
            row = text[start:end]
            start, end = end - len(row.lstrip("|> \t")), start + len(row.rstrip("| \t"))
            if start < end:
                yield [(start, end)]
        elif before.type == "paragraph_open" and token.content:
            start, flat = _unwrap(text, source, lines[slice(*token.map)], token.content)
            yield [(start + first, start + last) for first, last in split_paragraph(flat)]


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


def _size(sentence: str) -> int:
    # Chinese and Japanese have no spaces; a word is about two characters.
    return len(sentence.split()) + len(re.findall(r"[\u3040-\u9fff]", sentence)) // 2
