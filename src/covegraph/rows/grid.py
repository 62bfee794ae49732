"""A table's cells, whichever format they come from."""

from typing import NamedTuple


class Row(NamedTuple):
    line: int  # where it starts, or its number in a sheet
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""
