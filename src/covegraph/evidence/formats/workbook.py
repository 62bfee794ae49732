"""Excel workbooks, with each value much as the sheet shows it."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import openpyxl

from covegraph.evidence.formats import office_file
from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Passage, trail

_DEFAULT_NAME = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja) ?\d*")
_CURRENCY = re.compile(r"\[\$([^]-]+)|(?<!\[)([$€£¥₹])")


def blocks(data: bytes) -> Iterator[Passage]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it drops
        workbook = openpyxl.load_workbook(office_file(data), data_only=True)
    for sheet in workbook.worksheets:
        title = "" if _DEFAULT_NAME.fullmatch(sheet.title) else sheet.title
        for passage in table_passages(_rows(sheet)):
            yield passage._replace(heading=trail(title, passage.heading))


def _rows(sheet: Any) -> Iterator[Row]:
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    # iter_rows would make every cell up to a stray one in row 1,048,576.
    for (row, column), cell in sheet._cells.items():
        if cell.value is not None:
            rows[row][column] = _shown(cell.value, cell.number_format)
    for merged in sheet.merged_cells.ranges:
        text = rows.get(merged.min_row, {}).get(merged.min_col, "")
        for row in filter(rows.__contains__, range(merged.min_row, merged.max_row + 1)):
            rows[row] |= dict.fromkeys(range(merged.min_col, merged.max_col + 1), text)
    columns = sorted({column for cells in rows.values() for column in cells})
    for row in sorted(rows):
        place = f", sheet {sheet.title}, row {row}"
        if row - 1 not in rows:
            yield Row(place, [])
        yield Row(place, [rows[row].get(column, "") for column in columns])


def _shown(value: Any, number_format: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if not isinstance(value, int | float):
        return str(value)
    if re.search(r"[0#] ?%", number_format):
        return f"{value * 100:.15g}%"
    if re.fullmatch("0+", number_format):  # as for postcodes
        return f"{value:.15g}".zfill(len(number_format))
    if found := _CURRENCY.search(number_format):
        sign = found[1] or found[2]
        amount = f"{value:.2f}" if ".00" in number_format and abs(value) >= 1 else f"{value:.15g}"
        return f"{sign}{amount}" if len(sign) == 1 else f"{amount} {sign}"
    return f"{value:.15g}"
