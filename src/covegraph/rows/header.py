"""Which row of a table is its header.

It is the first row that names a wanted column. But a title may read "Questions", and a cell may
read "input", so a later row can have a claim too. If the signs do not settle it, that is an
error.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import groupby

from covegraph.errors import InputError
from covegraph.rows.fields import QUERY, fold_name
from covegraph.rows.grid import Row

TOP_ROWS = 30  # how far down a header may be
_TITLE_WORDS = {"questions", "queries"}
_NAME_WORDS = 2


@dataclass(frozen=True)
class Header:
    row: Row
    delimiter: str
    named: dict[int, str]  # the wanted columns, by position
    above: list[Row]
    below: list[Row]  # those that are not empty

    @property
    def column(self) -> int:
        """Where the questions are, as far as the names tell."""
        return min(self.named, key=lambda at: self.named[at] not in QUERY)

    @property
    def is_set_apart(self) -> bool:
        return bool(self.above) and not self.above[-1].filled

    @property
    def is_borne_out(self) -> bool:
        """A row follows, and is cut into cells if this one is."""
        return bool(self.below) and (self.row.filled == 1 or len(self.below[0].cells) > 1)


def find_header(
    tops: Mapping[str, list[Row]], columns: Collection[str], source: str
) -> Header | None:
    """`tops` has the first rows as each delimiter would cut them, the likeliest first."""
    found = [
        Header(row, delimiter, named, rows[:at], [r for r in rows[at + 1 :] if r.filled])
        for delimiter, rows in tops.items()
        for at, row in enumerate(rows[:TOP_ROWS])
        if (named := wanted(row, columns))
    ]
    found.sort(key=lambda each: (each.row.line, -len(each.row.cells)))
    header = None
    for _, (later, *_) in groupby(found, key=lambda each: each.row.line):
        if header is None or _replaces(header, later, source):
            header = later
    return header


def wanted(row: Row, columns: Collection[str]) -> dict[int, str]:
    return {at: name for at, name in enumerate(map(fold_name, row.cells)) if name in columns}


def names_of(row: Row) -> list[str]:
    return [fold_name(cell) for cell in row.cells if cell.strip()]


def reads_as_question(text: str) -> bool:
    return _asks(text) or len(text.split()) > _NAME_WORDS


def no_header(source: str) -> InputError:
    return InputError(
        f"{source}:1: no header names a column of questions. "
        "Add a header row, and call that column 'question' or give --column question=NAME."
    )


def two_headers(source: str, first: Row, later: Row) -> InputError:
    return InputError(
        f"{source}:{later.line}: both this row and row {first.line} could be the header. Delete "
        "any title, and keep one table to a file. If this row is data, save the file as .jsonl."
    )


def _replaces(first: Header, later: Header, source: str) -> bool:
    """Whether `first` is only a title. If not, `later` is one of its rows."""
    as_row = next((row for row in first.below if row.line == later.row.line), None)
    if not (as_row and later.is_borne_out) or names_of(later.row) == names_of(first.row):
        return False
    if later.delimiter != first.delimiter and len(as_row.cells) == len(first.row.cells) > 1:
        return False
    column = first.column
    asked = any(_asks(row.cell(column)) for row in first.below if row.line < later.row.line)
    is_wider = later.row.filled > min(first.row.filled, as_row.filled)
    is_question = not is_wider and reads_as_question(later.row.cell(column))
    signs_of_title = [set(first.named.values()) <= _TITLE_WORDS, later.is_set_apart, is_wider]
    if sum(signs_of_title) >= 2:
        if not (asked or is_question):
            return True
        is_data = _asks(as_row.cell(column))
    elif is_wider:
        is_data = _asks(as_row.cell(column)) or (asked and len(as_row.cells) == 1)
    else:
        names_a_question = not set(QUERY).isdisjoint(later.named.values())
        is_data = is_question or not (later.is_set_apart or (names_a_question and not asked))
    if not is_data:
        raise two_headers(source, first.row, later.row)
    return False


def _asks(text: str) -> bool:
    return text.endswith(("?", "\uff1f", "\u061f"))
