"""The rows of the one sheet in a workbook that has questions."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from covegraph import files
from covegraph.errors import InputError
from covegraph.rows.fields import Record
from covegraph.rows.header import TOP_ROWS, find_header, no_header
from covegraph.rows.table import Notify, table_records
from covegraph.rows.workbook import cells_of, open_sheets, sheet_rows


def sheet_records(path: Path, columns: Collection[str], notify: Notify) -> Iterator[Record]:
    data = files.read_bytes(path)
    sheets = _opened(data, path)
    tables = []
    for sheet in sheets:
        if sheet.sheet_state == "visible":
            rows = list(sheet_rows(sheet))
            source = f"{path}, sheet {sheet.title}" if sheets[1:] else str(path)
            if header := find_header({"": rows[: 2 * TOP_ROWS]}, columns, source):
                tables.append((sheet, header, rows, source))
    tables = [table for table in tables if table[1].below] or tables[:1]
    if not tables:
        raise no_header(str(path))
    if tables[1:]:
        titles = ", ".join(repr(sheet.title) for sheet, *_ in tables)
        raise InputError(f"{path}: the sheets {titles} each have questions. Hide all but one.")
    [(sheet, header, rows, source)] = tables
    _refuse_unsaved_values(sheet, data, path)
    if others := [repr(other.title) for other in sheets if other is not sheet and cells_of(other)]:
        notify(f"{path}: the sheet {sheet.title!r} is read, and not {', '.join(others)}.")
    yield from table_records(header, rows, columns, source, notify)


def _opened(data: bytes, path: Path, *, formulas: bool = False) -> list[Any]:
    try:
        return open_sheets(data, str(path), formulas=formulas)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl fails on a damaged file in any number of ways
        cause = f"{type(error).__name__}: {error}"[:100]
        raise InputError(
            f"{path}: this is damaged, or no Excel file ({cause}). Save it again."
        ) from None


def _refuse_unsaved_values(sheet: Any, data: bytes, path: Path) -> None:
    """A formula that a program wrote has no value until a spreadsheet has worked it out."""
    empty = {at for at, c in cells_of(sheet).items() if c.value is None and c.data_type == "n"}
    if not empty:
        return
    [written] = [each for each in _opened(data, path, formulas=True) if each.title == sheet.title]
    for at, cell in cells_of(written).items():
        if at in empty and cell.data_type == "f":
            raise InputError(
                f"{path}, sheet {sheet.title}: the formula in {cell.coordinate} has no saved "
                "value. Open the file in a spreadsheet and save it, or store the cell as text."
            )
