"""The rows of CSV, TSV and plain text."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

from covegraph import files
from covegraph.errors import InputError
from covegraph.rows.delimited import delimited_rows, sample_rows
from covegraph.rows.fields import Record
from covegraph.rows.grid import Row
from covegraph.rows.header import TOP_ROWS, find_header, no_header, reads_as_question, wanted
from covegraph.rows.table import Notify, table_records

_TOP_LINES = 2_000  # enough for the top rows, even with many lines to a cell
_LIST_MARKER = re.compile(r"^\s*(?:\w{1,4}[.):]|[^\w\s])\t")  # as Word copies a list


def text_records(
    path: Path, columns: Collection[str], notify: Notify, trim: bool
) -> Iterator[Record]:
    source, suffix = str(path), path.suffix.lower()
    rest = files.read_lines(path, newline=None if trim else "")
    top = list(islice(rest, _TOP_LINES))
    delimiters = ",;\t|" if suffix == ".csv" else "\t,;|"
    tops = {each: list(islice(sample_rows(top, each), 2 * TOP_ROWS)) for each in delimiters}
    if suffix == ".txt":
        tops = {each: rows for each, rows in tops.items() if _is_table(rows, each, columns)}
    header = find_header(tops, columns, source)
    if suffix == ".txt" and not header:
        _refuse_columns(top, source)
        lines = enumerate(chain(top, rest), 1)
        return ((number, {"question": line.strip()}) for number, line in lines if line.strip())
    if not header:
        raise no_header(source)
    line, delimiter = header.row.line, header.delimiter
    is_spaced = f"{delimiter} " in top[line - 1]  # so the space belongs to the delimiter
    body = chain(top[line - 1 :], rest)
    rows = delimited_rows(body, delimiter, source, line, trim=trim or is_spaced)
    return table_records(header, rows, columns, source, notify)


def _is_table(rows: list[Row], delimiter: str, columns: Collection[str]) -> bool:
    """Excel saves a table as .txt too. But a question may well hold a column's name."""
    for at, row in enumerate(rows):
        if not wanted(row, columns) or _LIST_MARKER.match(delimiter.join(row.cells)):
            continue
        if row.filled > 1 and delimiter == "\t":
            return True
        if not any(map(reads_as_question, row.cells)):
            is_first = not any(above.filled for above in rows[:at])
            if is_first or (row.filled > 1 and not rows[at - 1].filled):
                return True
    return False


def _refuse_columns(top: list[str], source: str) -> None:
    """Whatever follows a tab, such as the gold answer, would go into the prompt."""
    lines = {n: _LIST_MARKER.sub("", line).strip() for n, line in enumerate(top, 1) if line.strip()}
    tabbed = [number for number, line in lines.items() if "\t" in line]
    if len(tabbed) * 2 > len(lines):
        raise InputError(
            f"{source}:{tabbed[0]}: tabs divide these lines, and no header names the columns. "
            "Add one that calls a column 'question', or replace the tabs with spaces."
        )
