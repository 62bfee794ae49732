"""PDF: text under its headings, tables that run over pages, and which pages are scans."""

import io
import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import PdfminerException

from covegraph.evidence.formats import Unreadable
from covegraph.evidence.formats.pdf_layout import Paragraph, Table, page_layout
from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Block, Heading, Passage, pieces

# It remarks on every oddity of a font, which would otherwise reach standard error.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_LARGER = 1.1  # than the body's type, for a heading
_STAMP_LETTERS = 60  # a scanner may add a line of its own


def blocks(data: bytes) -> Iterator[Block | Unreadable]:
    parts: list[Paragraph | Table] = []
    scanned = []
    with _open(data) as pdf:
        for page in pdf.pages:
            if _is_scanned(page):
                scanned.append(page.page_number)
            parts += page_layout(page)
            page.close()
        pages = len(pdf.pages)
    if scanned and len(scanned) == pages:
        raise Unreadable("this is a scanned PDF, with pictures of text. Run OCR on it first.")
    if scanned:
        which = f"page{'s' * (len(scanned) > 1)} {', '.join(map(str, scanned))}"
        yield Unreadable("scanned, or only a picture. Run OCR on the file.", f", {which}")
    yield from _blocks(parts)


def _open(data: bytes) -> pdfplumber.pdf.PDF:
    try:
        return pdfplumber.open(io.BytesIO(data))
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("this PDF is encrypted. Save it without a password.") from None
        raise


def _is_scanned(page: Any) -> bool:
    pictured = sum(image["width"] * image["height"] for image in page.images)
    if not page.chars:
        return bool(pictured)
    return len(page.chars) < _STAMP_LETTERS and bool(pictured > page.width * page.height / 2)


def _blocks(parts: list[Paragraph | Table]) -> Iterator[Block]:
    letters: Counter[int] = Counter()
    for part in parts:
        letters[part.size] += len(part.text)
    body_size = max(letters, key=letters.__getitem__, default=0)
    last: Table | None = None
    for part in parts:
        if isinstance(part, Table):
            # A table that goes on from the page before has its header there.
            header = last.rows[:1] if last and part.continues(last) else []
            last = part._replace(rows=header + part.rows)
            yield from table_passages(Row(f", page {part.page}", cells) for cells in last.rows)
        elif _is_heading(part, body_size):
            last = None
            yield Heading(f", page {part.page}", part.text, -part.size)
        else:
            yield from (Passage(f", page {part.page}", piece) for piece in pieces(part.text))


def _is_heading(paragraph: Paragraph, body_size: int) -> bool:
    stands_out = paragraph.size > body_size * _LARGER or (
        paragraph.is_bold and paragraph.size >= body_size
    )
    return stands_out and not paragraph.text.endswith((".", "。", ","))
