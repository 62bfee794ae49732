"""Word documents. They store no pages, so paragraphs and tables are counted."""

from collections.abc import Iterator

import mammoth

from covegraph.evidence.formats.html import Element, page_blocks, parse
from covegraph.evidence.passages import Block
from covegraph.files import office_file

_STYLES = "p[style-name='Title'] => h1:fresh"
_PARAGRAPHS = "(//p|//li[not(p)]|//h1|//h2|//h3|//h4|//h5|//h6)[not(ancestor::table)]"


def blocks(data: bytes) -> Iterator[Block]:
    converted = mammoth.convert_to_html(
        office_file(data, ""), style_map=_STYLES, convert_image=lambda _: []
    )
    page = parse(f"<body>{converted.value}</body>".encode(), "utf-8")
    for link in page.xpath("//a[starts-with(@href, '#footnote-ref-')]"):
        link.drop_tree()
    places = {each: f", paragraph {n}" for n, each in enumerate(page.xpath(_PARAGRAPHS), 1)}
    for number, table in enumerate(page.iter("table"), 1):
        rows = enumerate(table.xpath("tr|*/tr"), 1)
        places |= {row: f", table {number}, row {n}" for n, row in rows}

    def locate(element: Element) -> str:
        return next((places[e] for e in (element, *element.iterancestors()) if e in places), "")

    return page_blocks(page, locate)
