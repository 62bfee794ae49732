"""Excel workbooks."""

import re
from collections.abc import Iterator
from typing import Any

from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Passage, trail
from covegraph.rows.workbook import open_sheets, sheet_rows, shown

_DEFAULT_NAME = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja) ?\d*")


def blocks(data: bytes) -> Iterator[Passage]:
    for sheet in open_sheets(data, ""):
        title = "" if _DEFAULT_NAME.fullmatch(sheet.title) else sheet.title
        rows = (
            Row(f", sheet {sheet.title}, row {number}", cells)
            for number, cells in sheet_rows(sheet, _worded, across=True)
        )
        for passage in table_passages(rows):
            yield passage._replace(heading=trail(title, passage.heading))


def _worded(cell: Any) -> str:
    if isinstance(cell.value, bool):
        return "yes" if cell.value else "no"
    return shown(cell)
