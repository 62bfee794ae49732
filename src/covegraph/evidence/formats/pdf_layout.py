"""A PDF page stores placed letters. This finds the paragraphs and tables that they make."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

Word = dict[str, Any]  # as pdfplumber gives it

# Distances are in sizes of the type.
_WORD_GAP, _CELL_GAP, _PARAGRAPH_GAP = 0.15, 1.1, 0.4
_BULLET = re.compile(r"(?:[•◦▪‣●■*\uf0a7\uf0b7-]|\(?\w{1,2}[.)])(?: |$)")
_SECTION_NUMBER = re.compile(r"\d\d?(?:\.\d\d?)*\.?")
_BROKEN_WORD = re.compile(r"(?<=[a-z]{2})-\n(?=[a-z]{2})|(?<=[\u3000-\u9fff])\n(?=[\u3000-\u9fff])")


class Paragraph(NamedTuple):
    page: int
    size: int
    is_bold: bool
    text: str


class Table(NamedTuple):
    page: int
    size: int
    rows: list[list[str]]
    left: int

    @property
    def text(self) -> str:
        return " ".join(cell for row in self.rows for cell in row)

    def continues(self, other: "Table") -> bool:
        same_columns = (self.left, len(self.rows[0])) == (other.left, len(other.rows[0]))
        return self.page == other.page + 1 and same_columns


class _Line(NamedTuple):
    cells: list[str]  # its runs of words, between wide gaps
    size: int
    is_bold: bool
    left: int
    top: float
    bottom: float


def page_layout(page: Any) -> Iterator[Paragraph | Table]:
    """In the order in which the file draws them, which keeps columns of text apart."""
    _mend_letters(page.chars)
    ruled = [table for table in page.find_tables() if len(table.rows) > 1 < len(table.columns)]
    words = page.extract_words(use_text_flow=True, x_tolerance_ratio=_WORD_GAP, return_chars=True)
    done = set()
    for table, group in groupby(words, lambda word: _table_around(word, ruled)):
        lines = list(_lines(list(group)))
        if table is None:
            yield from _unruled(lines, page.page_number)
        elif table not in done:
            done.add(table)
            cells = table.extract(x_tolerance_ratio=_WORD_GAP)
            rows = [[cell or "" for cell in row] for row in cells]
            yield Table(page.page_number, lines[-1].size, rows, round(table.bbox[0]))


def _mend_letters(letters: list[dict[str, Any]]) -> None:
    for letter in filter(is_unknown, letters):
        letter["text"] = " "
    for before, letter in pairwise(letters):
        # Or else $49 with footnote 1 would read as $491.
        is_raised = before["top"] < letter["bottom"] < before["bottom"] - before["size"] * 0.2
        if is_raised and letter["text"].isdigit() and letter["size"] <= before["size"]:
            letter["text"] = f"^{letter['text']}"


def is_unknown(letter: dict[str, Any]) -> bool:
    """Whether its font does not say which letter it is."""
    return bool(letter["text"].startswith("(cid:"))


def _table_around(word: Word, tables: list[Any]) -> Any:
    x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    for table in tables:
        if any(x0 <= x < x1 and top <= y < bottom for x0, top, x1, bottom in table.cells):
            return table
    return None


def _lines(words: list[Word]) -> Iterator[_Line]:
    start = 0
    for end, (before, word) in enumerate(pairwise(words), 1):
        if not before["top"] <= (word["top"] + word["bottom"]) / 2 <= before["bottom"]:
            yield _line(words[start:end])
            start = end
    yield _line(words[start:])


def _line(words: list[Word]) -> _Line:
    letters = [letter for word in words for letter in word["chars"]]
    size = round(median(letter["size"] for letter in letters))
    cells = [words[0]["text"]]
    for before, word in pairwise(words):
        if word["x0"] - before["x1"] > size * _CELL_GAP and not _BULLET.fullmatch(cells[-1]):
            cells.append(word["text"])
        else:
            cells[-1] += f" {word['text']}"
    is_bold = all("bold" in str(letter["fontname"]).lower() for letter in letters)
    first = words[0]
    return _Line(cells, size, is_bold, round(first["x0"]), first["top"], first["bottom"])


def _unruled(lines: list[_Line], page: int) -> Iterator[Paragraph | Table]:
    """Lines that have the same number of wide gaps are a table."""
    for width, group in groupby(lines, lambda line: len(line.cells)):
        run = list(group)
        are_headings = run[0].size != run[-1].size and _SECTION_NUMBER.fullmatch(run[0].cells[0])
        if width > 1 and len(run) > 1 and not are_headings:
            yield Table(page, run[-1].size, [line.cells for line in run], run[0].left)
        else:
            yield from _paragraphs(run, page)


def _paragraphs(lines: list[_Line], page: int) -> Iterator[Paragraph]:
    gaps = [line.top - above.bottom for above, line in pairwise(lines)]
    leading = min((gap for gap in gaps if gap >= 0), default=0)
    paragraphs = [lines[:1]]
    for gap, (above, line) in zip(gaps, pairwise(lines), strict=True):
        is_apart = gap > min(leading + line.size * _PARAGRAPH_GAP, line.size * 1.5)
        is_restyled = (line.size, line.is_bold) != (above.size, above.is_bold)
        if is_apart or is_restyled or _BULLET.match(line.cells[0]):
            paragraphs.append([])
        paragraphs[-1].append(line)
    for paragraph in paragraphs:
        text = _BROKEN_WORD.sub("", "\n".join(" ".join(line.cells) for line in paragraph))
        yield Paragraph(page, paragraph[0].size, paragraph[0].is_bold, text.replace("\n", " "))
