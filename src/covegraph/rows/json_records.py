"""The rows of JSON and JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from covegraph import files
from covegraph.errors import InputError
from covegraph.rows.fields import Record, field


def json_lines_records(path: Path) -> Iterator[Record]:
    for number, line in enumerate(files.read_lines(path), 1):
        if line.strip():
            value = _parse(line.rstrip(), path, number, "Put one whole JSON object on each line.")
            yield _record(value, path, number)


def json_records(path: Path, columns: Sequence[str]) -> Iterator[Record]:
    """An array of rows, bare or inside an object; one row; columns; or questions with answers."""
    remedy = "Mend it, or name the file .jsonl if it has one object on each line."
    value = _parse(files.read_text(path), path, 1, remedy)
    if isinstance(value, dict):
        arrays = [inner for inner in value.values() if isinstance(inner, list) and inner]
        tables = [array for array in arrays if isinstance(array[0], dict)]
        tables = [table for table in tables if field(table[0], columns)] or tables
        named = field(value, columns)
        if isinstance(named, list | dict) and (rows := _by_column(value)):
            value = rows
        elif isinstance(named, str | dict):
            value = [value]
        elif len(tables) == 1 or isinstance(named, list):
            value = named if isinstance(named, list) else tables[0]
        elif not tables and all(" " in key and isinstance(value[key], list) for key in value):
            value = [{"question": query, "answers": gold} for query, gold in value.items()]
    if not isinstance(value, list):
        raise InputError(
            f'{path}:1: cannot find the rows. Write them as [{{"question": "..."}}, ...].'
        )
    for number, item in enumerate(value, 1):
        yield _record(item, path, number)


def _by_column(table: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of an object with a list for each column, or numbered cells as pandas writes."""
    columns = [
        list(cells.values()) if isinstance(cells, dict) and all(map(str.isdigit, cells)) else cells
        for cells in table.values()
    ]
    if not all(isinstance(cells, list) and len(cells) == len(columns[0]) for cells in columns):
        return []
    holds_rows = any(isinstance(cell, dict) for cell in columns[0]) and "inputs" not in table
    if holds_rows or list(table.values()) == columns[:1]:
        return []  # the object only wraps a list of rows
    return [dict(zip(table, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _parse(text: str, path: Path, first_line: int, remedy: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name, value in pairs:
            if name in fields:
                raise ValueError(f"the key {name!r} comes twice")
            fields[name] = value
        return fields

    try:
        # Some exporters write a missing value as NaN.
        return json.loads(text, object_pairs_hook=unique, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        line, cause = first_line + error.lineno - 1, f"{error.msg}, column {error.colno}"
    except (ValueError, RecursionError) as error:
        line, cause = first_line, str(error)
    raise InputError(f"{path}:{line}: this is not valid JSON ({cause}). {remedy}")


def _record(value: Any, path: Path, line: int) -> Record:
    if isinstance(value, str):
        return line, {"question": value}
    if not isinstance(value, dict):
        raise InputError(
            f'{path}:{line}: this row is not an object. Write it as {{"question": "..."}}.'
        )
    return line, value
