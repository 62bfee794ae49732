"""Markdown and plain text as passages, each with its line."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from covegraph.evidence.passages import PASSAGE_WORDS, Block, Heading, Passage
from covegraph.text.markup import plain, reading
from covegraph.text.sentences import chunk_spans, table_headers

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_MAY_HAVE_HEADINGS = re.compile(r"^ {0,3}(?:#|[-=]+[ \t]*$)", re.MULTILINE)
_FRONT_MATTER = re.compile(r"--- *\n(?=[\w-]+:)(?:.*\n){1,200}?--- *$", re.MULTILINE)
_TITLE = re.compile(r"^title: *[\"']?(\w.*?)[\"']? *$", re.MULTILINE)


def markdown_blocks(text: str) -> Iterator[Block]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if front := _FRONT_MATTER.match(text):
        if title := _TITLE.search(front[0]):
            yield Heading(":1", title[1], 0)
        yield from _passages(_TITLE.sub("", front[0].rstrip()[:-3], count=1), 1)
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines, position = text.split("\n"), 0
    for start, end, heading in _headings(text):
        yield from _passages("\n".join(lines[position:start]), position + 1)
        yield heading
        position = end
    yield from _passages("\n".join(lines[position:]), position + 1)


def _headings(text: str) -> Iterator[tuple[int, int, Heading]]:
    """Each heading, and the lines that it takes up."""
    tokens = _MARKDOWN.parse(text) if _MAY_HAVE_HEADINGS.search(text) else []
    for token, inline in pairwise(tokens):
        # Several lines over a rule are a paragraph to everyone but Markdown.
        is_heading = token.type == "heading_open" and "\n" not in inline.content
        if is_heading and token.level == 0 and token.map:
            start, end = token.map
            yield start, end, Heading(f":{start + 1}", plain(inline.content), int(token.tag[1]))


def _passages(text: str, line: int) -> Iterator[Passage]:
    headers, position = table_headers(text), 0
    header_rows = {header.strip("| ") for header in headers.values()}  # each row repeats its own
    for start, end in chunk_spans(text, PASSAGE_WORDS):
        line, position = line + text.count("\n", position, start), start
        passage = text[start:end]
        if start in headers:
            yield Passage(f":{line}", reading(passage, headers[start]))
        elif passage.strip("| ") not in header_rows:
            yield Passage(f":{line}", passage)
