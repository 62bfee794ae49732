"""PDF: text under its headings, tables that run over pages, and which pages are scans."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import PdfminerException

from covegraph.evidence.formats import Unreadable
from covegraph.evidence.formats.pdf_layout import Paragraph, Table, is_unknown, page_layout
from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Block, Heading, Passage, pieces

# It remarks on every oddity of a font, which would otherwise reach standard error.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_LARGER = 1.1  # than the body's type, for a heading
_PAGE_FURNITURE = 3  # headers, footers and page numbers between two pages' text
_PROSE_WORDS = 10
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
    yield from _blocks(_rejoined(parts))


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
    if sum(map(is_unknown, page.chars)) > len(page.chars) / 2:  # shapes with no text behind them
        return True
    return len(page.chars) < _STAMP_LETTERS and bool(pictured > page.width * page.height / 2)


def _rejoined(parts: list[Paragraph | Table]) -> list[Paragraph | Table]:
    """A sentence that a page or column breaks off gets its end back."""
    joined: list[Paragraph | Table] = []
    for part in parts:
        if isinstance(part, Paragraph) and part.text[0].islower():
            for back, earlier in enumerate(reversed(joined[-_PAGE_FURNITURE - 1 :]), 1):
                is_next = earlier.page == part.page - 1 or back == 1
                if is_next and isinstance(earlier, Paragraph) and _breaks_off(earlier, part):
                    end, *rest = re.split(r"(?<=[.!?]) ", part.text, maxsplit=1)
                    joined[-back] = earlier._replace(text=f"{earlier.text} {end}")
                    part = part._replace(text="".join(rest))
                    break
        if part.text:
            joined.append(part)
    return joined


def _breaks_off(paragraph: Paragraph, rest: Paragraph) -> bool:
    is_prose = paragraph.text.count(" ") >= _PROSE_WORDS
    same_type = (paragraph.size, paragraph.is_bold) == (rest.size, rest.is_bold)
    return is_prose and same_type and (paragraph.text[-1].isalnum() or paragraph.text[-1] == ",")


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
