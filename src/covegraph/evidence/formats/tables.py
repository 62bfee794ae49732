"""A table from any format as passages: one for each row, with its columns' names."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise, takewhile, zip_longest
from typing import NamedTuple

from covegraph.evidence.passages import (
    HEADING_CHARS,
    Block,
    Heading,
    Passage,
    named,
    runs,
    under_headings,
)
from covegraph.text.words import one_line

# A year or a date is none, since it may well name a column.
_FIGURE = re.compile(r"(?!(?:19|20)\d\d(?:-\d\d){0,2}$)\W*\d[\d\W]*")


class Row(NamedTuple):
    place: str
    cells: list[str]
    is_header: bool = False  # where the format says so


def table_passages(rows: Iterable[Row]) -> Iterator[Passage]:
    tidy = [row._replace(cells=[one_line(cell) for cell in row.cells]) for row in rows]
    return under_headings(_blocks(tidy))


def _blocks(rows: list[Row]) -> Iterator[Block]:
    for table in _tables(rows):
        titles = [] if all(map(_is_title, table)) else list(takewhile(_is_title, table))
        body = table[len(titles) :]
        header = _header(body)
        columns = zip_longest(*(row.cells for row in header), fillvalue="")
        names = [" ".join(dict.fromkeys(filter(None, column))) for column in columns]
        yield from (Heading(row.place, _filled(row)[0], min(n, 2)) for n, row in enumerate(titles))
        for row in body[len(header) :]:
            if row.cells != names:  # as at the top of each printed page
                yield from _row(row, names)


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """A sheet may hold several. One starts after an empty row, with names over figures."""
    table: list[Row] = []
    has_body = False
    for number, row in enumerate(rows):
        if not _filled(row):
            continue
        if has_body and not _filled(rows[number - 1]) and _starts_table(rows[number : number + 3]):
            yield table
            table, has_body = [], False
        table.append(row)
        has_body = has_body or not _is_title(row)
    if table:
        yield table


def _header(rows: list[Row]) -> list[Row]:
    header = list(takewhile(lambda row: row.is_header, rows))
    if not header and _reads_as_names(rows[0]):
        # A name that spans columns has their own names below it.
        spans = any(left and left == right for left, right in pairwise(rows[0].cells))
        header = rows[: 2 if spans and rows[2:] and _reads_as_names(rows[1]) else 1]
        if _has_gaps_over_names(rows):  # which is all that CSV keeps of a span
            spread: Iterable[str] = accumulate(rows[0].cells, lambda left, cell: cell or left)
            header = [rows[0]._replace(cells=list(spread)), rows[1]]
    return header if len(header) < len(rows) else []


def _has_gaps_over_names(rows: list[Row]) -> bool:
    if len(rows) < 3 or not _starts_table(rows[1:3]):
        return False
    columns = list(zip(rows[0].cells, rows[1].cells, strict=False))
    return any(below and not name for name, below in columns[1:])


def _row(row: Row, names: list[str]) -> Iterator[Passage]:
    if not names and len(cells := _filled(row)) == 2:
        parts = named(cells[0].rstrip(":"), cells[1])
    else:
        pairs = zip_longest(names, row.cells, fillvalue="")
        parts = [part for name, cell in pairs for part in named(name, cell)]
    for number, run in enumerate(runs(parts)):
        yield Passage(row.place, ", ".join(run), parts[0][:HEADING_CHARS] if number else "")


def _filled(row: Row) -> list[str]:
    return list(filter(None, row.cells))


def _is_title(row: Row) -> bool:
    """One cell, which may span the columns."""
    return len(set(_filled(row))) == 1


def _reads_as_names(row: Row) -> bool:
    is_label = _filled(row)[0].endswith(":")
    return not (is_label or _has_figures(row) or max(map(len, row.cells)) > HEADING_CHARS)


def _has_figures(row: Row) -> bool:
    return any(_FIGURE.fullmatch(cell) for cell in row.cells)


def _starts_table(rows: list[Row]) -> bool:
    rows = rows[1:] if _is_title(rows[0]) else rows
    if len(rows) < 2 or len(_filled(rows[0])) < 2 or not _reads_as_names(rows[0]):
        return False
    columns = zip_longest(rows[0].cells, rows[1].cells, fillvalue="")
    over_figures = [name for name, below in columns if _FIGURE.fullmatch(below)]
    return bool(over_figures) and all(over_figures)
