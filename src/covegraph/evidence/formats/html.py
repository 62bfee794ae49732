"""HTML: the text that a reader of the page sees."""

from collections.abc import Callable, Iterator
from typing import Any

import lxml.html

from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Block, Heading, Passage, pieces, under_headings
from covegraph.files import decode
from covegraph.text.words import one_line, vocabulary

Element = Any
Locate = Callable[[Element], str]  # gives a paragraph's or a row's place

_UNREAD = vocabulary("head script style template svg nav del s strike")
_INLINE = vocabulary(
    """a abbr b bdi bdo big br cite code data dfn em font i img ins kbd label mark q rt ruby samp
    small span strong sub sup time tt u var wbr"""
)
_LEVELS = {f"h{n}": n for n in range(1, 7)} | dict.fromkeys(["summary", "dt", "caption"], 7)
_MOST_SPANNED = 1000


def blocks(data: bytes) -> Iterator[Block]:
    declares_encoding = b"charset" in data[:4096].lower()
    page = parse(data, None) if declares_encoding else parse(decode(data, "").encode(), "utf-8")
    yield Heading(":1", one_line(page.findtext("head/title") or ""), 0)
    yield from page_blocks(page, lambda element: f":{element.sourceline}")


def parse(data: bytes, encoding: str | None) -> Element:
    parser = lxml.html.HTMLParser(encoding=encoding, remove_comments=True, huge_tree=True)
    return lxml.html.document_fromstring(data, parser)


def page_blocks(page: Element, locate: Locate) -> Iterator[Block]:
    for element in list(page.iter(*_UNREAD)):
        element.drop_tree()
    for element in page.iter():
        # Or else neighbouring words would run together, and 5<sup>2</sup> would read as 52.
        if element.tag == "sup":
            element.text = f"^{element.text}" if element.text else " "
        elif element.tag == "br" or element.tag not in _INLINE:
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    return _blocks(page, locate)


def _blocks(element: Element, locate: Locate) -> Iterator[Block]:
    if element.tag in _LEVELS:
        text = one_line(element.text_content().replace("¶", ""))  # a link to the heading itself
        yield Heading(locate(element), text, _LEVELS[element.tag])
    elif element.tag == "table" and not element.xpath(".//table|.//h1|.//h2"):  # not a layout
        captions = [block for each in element.findall("caption") for block in _blocks(each, locate)]
        yield from under_headings([*captions, *table_passages(_rows(element, locate))])
    elif element.tag in ("details", "dl"):  # their headings end with them
        yield from under_headings(_contents(element, locate))
    else:
        yield from _contents(element, locate)


def _contents(element: Element, locate: Locate) -> Iterator[Block]:
    text, start = element.text or "", element
    for child in element:
        if all(inner.tag in _INLINE for inner in child.iter()):
            text += child.text_content() + (child.tail or "")
        else:
            yield from (Passage(locate(start), piece) for piece in pieces(text))
            yield from _blocks(child, locate)
            text, start = child.tail or "", child
    yield from (Passage(locate(start), piece) for piece in pieces(text))


def _rows(table: Element, locate: Locate) -> Iterator[Row]:
    """A cell that spans rows or columns is repeated in each."""
    rows = list(table.iter("tr"))
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        cells, column = row.xpath("td|th"), 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            columns = range(column, column + _span(cell, "colspan"))
            for spanned in grid[number : number + _span(cell, "rowspan")]:
                spanned |= dict.fromkeys(columns, cell.text_content())
        texts = [grid[number].get(n, "") for n in range(max(grid[number], default=-1) + 1)]
        is_header = row.getparent().tag == "thead" or all(cell.tag == "th" for cell in cells)
        yield Row(locate(row), texts, is_header)


def _span(cell: Element, name: str) -> int:
    span = cell.get(name, "").strip()
    return min(int(span), _MOST_SPANNED) or 1 if span.isdecimal() else 1
