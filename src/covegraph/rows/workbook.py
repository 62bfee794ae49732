"""An Excel sheet as rows of cells, with each value much as the sheet shows it."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape  # type: ignore[import-untyped]

from covegraph.files import office_file
from covegraph.rows.grid import Row

_CURRENCY = re.compile(r"\[\$([^]-]+)|(?<!\[)([$€£¥₹])")


def open_sheets(data: bytes, source: str, *, formulas: bool = False) -> list[Any]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it drops
        workbook = openpyxl.load_workbook(office_file(data, source), data_only=not formulas)
    return list(workbook.worksheets)


def cells_of(sheet: Any) -> dict[tuple[int, int], Any]:
    """By row and column. `iter_rows` would make every cell up to a stray one in row 1,048,576."""
    return sheet._cells  # type: ignore[no-any-return]


def shown(cell: Any) -> str:
    value, number_format = cell.value, cell.number_format
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
    if not isinstance(value, int | float):
        return str(unescape(str(value)))
    if re.search(r"[0#] ?%", number_format):
        return f"{value * 100:.15g}%"
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"
    if re.fullmatch("0+", number_format):  # as for postcodes
        return digits.zfill(len(number_format))
    if found := _CURRENCY.search(number_format):
        sign = found[1] or found[2]
        amount = f"{value:.2f}" if ".00" in number_format and abs(value) >= 1 else digits
        return f"{sign}{amount}" if len(sign) == 1 else f"{amount} {sign}"
    return digits


def sheet_rows(
    sheet: Any, text: Callable[[Any], str] = shown, *, across: bool = False
) -> Iterator[Row]:
    """A merged cell is given to each of its rows and, with `across`, to each of its columns."""
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), cell in cells_of(sheet).items():
        if cell.value is not None:
            rows[row][column] = text(cell)
    for merged in sheet.merged_cells.ranges:
        value = rows.get(merged.min_row, {}).get(merged.min_col, "")
        last = merged.max_col if across else merged.min_col
        for row in filter(rows.__contains__, range(merged.min_row, merged.max_row + 1)):
            rows[row] |= dict.fromkeys(range(merged.min_col, last + 1), value)
    columns = sorted({column for cells in rows.values() for column in cells})
    for row in sorted(rows):
        if row - 1 not in rows:
            yield Row(row - 1, [])
        yield Row(row, [rows[row].get(column, "") for column in columns])
