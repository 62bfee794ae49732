"""From a file's name to its reader."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from covegraph.errors import InputError
from covegraph.rows.fields import QUERY, Record
from covegraph.rows.json_records import json_lines_records, json_records
from covegraph.rows.table import Notify
from covegraph.rows.text_records import text_records


def read_records(
    path: Path,
    columns: Sequence[str] = (*QUERY, "draft"),
    notify: Notify = lambda _: None,
    *,
    trim: bool = False,
) -> Iterator[Record]:
    """The rows of a file. All but JSON and Excel are streamed, so an error can come midway.

    Args:
        columns: A table's header names one of these.
        notify: Is told of what is not read, such as a title.
        trim: Drop the spaces that an unquoted cell starts with, and make each line break "\\n".
    """
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            records = text_records(path, columns, notify, trim)
        case ".xlsx" | ".xlsm":
            from covegraph.rows.sheet_records import sheet_records  # openpyxl is slow to import

            records = sheet_records(path, columns, notify)
        case ".jsonl" | ".ndjson":
            records = json_lines_records(path)
        case ".json":
            records = json_records(path, columns)
        case _:
            raise InputError(
                f"{path}: cannot tell the format from the name. "
                "Save it as .csv, .tsv, .xlsx, .jsonl, .json or .txt."
            )
    if not (first := next(records, None)):
        raise InputError(f"{path} has no questions. Add one to each row.")
    yield first
    yield from records
