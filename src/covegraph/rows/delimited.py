"""Lines of CSV or TSV as rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator

from covegraph import limits
from covegraph.errors import InputError
from covegraph.rows.grid import Row

_QUOTE_REMEDY = 'Close the quote, and write a quote inside quoted text as "".'


def sample_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows as they would be if this were the delimiter. It never fails."""
    return (row for row, _ in _parsed(lines, delimiter, 1, strict=False))


def delimited_rows(
    lines: Iterable[str], delimiter: str, source: str, first_line: int = 1, *, trim: bool = False
) -> Iterator[Row]:
    """`trim` drops the spaces that an unquoted cell starts with."""
    width = 0
    try:
        for row, written in _parsed(lines, delimiter, first_line, strict=True):
            if _swallows_rows(written, delimiter, width):
                raise InputError(
                    f"{source}:{row.line}: a quote here makes one cell of what look like "
                    f"{len(written)} rows. {_QUOTE_REMEDY} If it is one cell, save the file as "
                    ".xlsx or .jsonl."
                )
            width = len(row.cells) if row.filled else width
            yield row if trim else _with_spaces(row, written, delimiter)
    except csv.Error as error:
        cause, line = error.args
        raise InputError(
            f"{source}:{line}: the quotes in this row do not pair up ({cause}). {_QUOTE_REMEDY}"
        ) from None


def _parsed(
    lines: Iterable[str], delimiter: str, line: int, *, strict: bool
) -> Iterator[tuple[Row, list[str]]]:
    """Each row with the lines that it was written on."""
    written: list[str] = []

    def noted() -> Iterator[str]:
        for text in lines:
            written.append(text)
            yield text

    csv.field_size_limit(limits.FILE_BYTES)
    try:
        # People type a space before an opening quote, and no program writes one.
        for cells in csv.reader(noted(), delimiter=delimiter, skipinitialspace=True, strict=strict):
            is_hint_for_excel = line == 1 and re.match(r"sep=.\W*$", written[0])
            if not is_hint_for_excel:
                yield Row(line, cells), written
            line += len(written)
            written = []
    except csv.Error as error:
        raise csv.Error(str(error), line) from None


def _with_spaces(row: Row, written: list[str], delimiter: str) -> Row:
    spaced = next(csv.reader(written, delimiter=delimiter))
    if len(spaced) != len(row.cells):
        return row
    pairs = zip(spaced, row.cells, strict=True)
    return Row(row.line, [full if full.lstrip(" ") == cell else cell for full, cell in pairs])


def _swallows_rows(written: list[str], delimiter: str, width: int) -> bool:
    """Two stray quotes make valid CSV. In prose, unlike in a row, a space follows a comma."""
    if len(written) < 2 or width < 2:
        return False
    lines = [line.split(delimiter) for line in written if line.strip()]
    is_prose = any(cell.startswith(" ") for cells in lines for cell in cells[1:])
    is_indented = delimiter == "\t" and not all(cells[0] for cells in lines[1:])
    return all(len(cells) == width for cells in lines) and not (is_prose or is_indented)
