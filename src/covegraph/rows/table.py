"""The rows below a header, as fields by name."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import zip_longest

from covegraph.errors import InputError
from covegraph.rows.fields import Record
from covegraph.rows.grid import Row
from covegraph.rows.header import Header, names_of, reads_as_question, two_headers, wanted

Notify = Callable[[str], None]


def table_records(
    header: Header, rows: Iterable[Row], columns: Collection[str], source: str, notify: Notify
) -> Iterator[Record]:
    """`notify` is told of the rows with text that give no record."""
    names, line = names_of(header.row), header.row.line
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{source}:{line}: two columns are called '{twice[0]}'. Rename one.")
    if any(row.filled for row in header.above):
        notify(f"{source}:{line}: this is the header, and what is above it is taken for a title.")
    repeats, after_gap = 0, False
    for row in rows:
        if row.line > line and row.filled:
            if reads_as_question(row.cell(min(header.named))) and row.cells != header.row.cells:
                yield row.line, _fields(header, row, source)
            elif names_of(row) == names:
                repeats += 1
            elif set(names_of(row)) == set(names) or (after_gap and wanted(row, columns)):
                raise two_headers(source, header.row, row)
            else:
                yield row.line, _fields(header, row, source)
        after_gap = not row.filled
    if repeats:
        notify(f"{source}: rows that repeat the header are left out ({repeats:,}).")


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
