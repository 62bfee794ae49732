"""Users' files of rows: CSV, TSV, Excel, JSON Lines, JSON, or text with a question to a line."""

from covegraph.rows.fields import (
    QUERY,
    Record,
    field,
    fold_name,
    from_cell,
    refuse_sheet_error,
    text_field,
)
from covegraph.rows.reading import read_records

__all__ = [
    "QUERY",
    "Record",
    "field",
    "fold_name",
    "from_cell",
    "read_records",
    "refuse_sheet_error",
    "text_field",
]
