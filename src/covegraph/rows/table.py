"""The rows below a header, as fields by name."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import zip_longest

from covegraph.errors import InputError
from covegraph.rows.fields import Record, fold_name
from covegraph.rows.grid import Row
from covegraph.rows.header import Header, names_of, reads_as_question, two_headers, wanted

Notify = Callable[[str], None]

_FENCE = "```"  # around a table that was copied from Markdown
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)


def table_records(
    header: Header, rows: Iterable[Row], columns: Collection[str], source: str, notify: Notify
) -> Iterator[Record]:
    """`notify` is told of the rows with text that give no record."""
    names, line = names_of(header.row), header.row.line
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{source}:{line}: two columns are called '{twice[0]}'. Rename one.")
    if any(row.filled for row in header.above):
        notify(f"{source}:{line}: this is the header, and what is above it is taken for a title.")
    is_fenced = any(row.cell(0).startswith(_FENCE) for row in header.above)
    repeats, after_gap, last = 0, False, None
    for row in rows:
        if row.line > line and row.filled and not (is_fenced and row.cells == [_FENCE]):
            if _repeats(header, row):
                repeats += 1
            elif _starts_a_table(header, row, columns, after_gap):
                raise two_headers(source, header.row, row)
            else:
                yield row.line, _fields(header, last := row, source)
        after_gap = not row.filled
    if last and last.filled > 1 and _TOTAL.fullmatch(last.cell(header.column)):
        raise InputError(
            f"{source}:{last.line}: this looks like a row of totals. "
            "Delete it, or move it up if it is a question."
        )
    if repeats:
        notify(f"{source}: rows that repeat the header are left out ({repeats:,}).")


def _repeats(header: Header, row: Row) -> bool:
    is_name = fold_name(row.cell(header.column)) == header.named[header.column]
    return is_name and names_of(row) == names_of(header.row)


def _starts_a_table(header: Header, row: Row, columns: Collection[str], after_gap: bool) -> bool:
    if reads_as_question(row.cell(header.column)):
        return False
    is_reordered = set(names_of(row)) == set(names_of(header.row))
    return is_reordered or (after_gap and bool(wanted(row, columns)))


def _fields(header: Header, row: Row, source: str) -> dict[str, str]:
    names = header.row.cells
    extra = row.cells[len(names) :]
    # With one column, the delimiter is a guess, and so even a last comma may be text.
    if any(map(str.strip, extra)) or (extra and len(names) == 1):
        raise InputError(
            f"{source}:{row.line}: this row has {len(row.cells)} cells and the header has "
            f"{len(names)}. Put double quotes around text that contains {header.delimiter!r}."
        )
    fields: dict[str, str] = {}
    for number, (name, cell) in enumerate(zip_longest(names, row.cells, fillvalue=""), 1):
        if name.strip():
            fields[name] = cell
        elif cell.strip():
            spare = f"column {number}"
            fields[f"unnamed {spare}" if spare in names else spare] = cell
    return fields
