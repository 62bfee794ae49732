"""Files of questions: CSV, TSV, JSON Lines, JSON, or plain text with one question to a line."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from covegraph import files, limits
from covegraph.errors import InputError

QUERY = ("question", "query", "prompt", "input", "questions", "queries")
TITLE_LINES = 30  # how far down a table's header may be
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""

Record = tuple[int, dict[str, Any]]  # a row's line, and its fields


def read_records(path: Path, columns: Sequence[str] = (*QUERY, "draft")) -> Iterator[Record]:
    """The rows of a file. A table's header is its first row that names one of `columns`.

    All but `.json` is streamed, so an error can come midway.
    """
    match path.suffix.lower():
        case ".csv" | ".tsv":
            records = _table(path, columns)
        case ".jsonl" | ".ndjson":
            records = _json_lines(path)
        case ".json":
            records = _json(path, columns)
        case ".txt":
            lines = enumerate(_lines(path), 1)
            records = ((n, {"question": line.strip()}) for n, line in lines if line.strip())
        case _:
            raise InputError(
                f"{path}: cannot tell the format from the name. "
                "Save it as .csv, .tsv, .jsonl, .json or .txt."
            )
    if not (first := next(records, None)):
        raise InputError(f"{path} has no questions. Add one to each row.")
    yield first
    yield from records


def field(fields: Mapping[str, Any], names: Iterable[str], default: Any = None) -> Any:
    """The first of these fields that is filled in, however its name is cased or padded."""
    folded = {fold_name(str(name)): value for name, value in fields.items()}
    for name in names:
        value = folded.get(name)
        if value is not None and not (isinstance(value, str) and not value.strip()):
            return value
    return default


def text_field(fields: Mapping[str, Any], names: Sequence[str], place: str) -> str | None:
    value = field(fields, names)
    if isinstance(value, list | dict | bool):
        raise InputError(f"{place}: the {names[0]} is not text. Write it as one string.")
    return None if value is None else str(value).strip()


def from_cell(value: Any) -> Any:
    """The list or object that a cell spells out as JSON, Python or NumPy does. Or else the cell."""
    if not isinstance(value, str) or not (text := value.strip()).startswith(("[", "{")):
        return value
    if re.fullmatch(rf"\[(?:{_QUOTED}\s+)+{_QUOTED}\]", text):  # Python would join these strings
        text = f"[{', '.join(re.findall(_QUOTED, text))}]"
    for parse in (json.JSONDecoder(strict=False).decode, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):  # of a stray backslash
                parsed = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return parsed if isinstance(parsed, list | dict) else value
    return value


@lru_cache(maxsize=1024)
def fold_name(name: str) -> str:
    """What the spellings of a column's name share. A minus sign after a dot counts from the end."""
    return re.sub(r"(?<!\.)[\s_-]+", "_", name.strip().casefold())


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(file, 1):
                if re.search("[\0\udc80-\udcff]", line):
                    raise InputError(f"{path}:{number}: this is not UTF-8 text. Save it as UTF-8.")
                yield line
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _table(path: Path, columns: Sequence[str]) -> Iterator[Record]:
    csv.field_size_limit(limits.FILE_BYTES)
    lines = _lines(path)
    top = list(islice(lines, TITLE_LINES))
    start, delimiter, header = _header(path, top, columns)
    reader = csv.reader(
        chain(top[start:], lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{path}:{line}: this row has {len(cells)} cells and the header has "
                    f"{len(header)}. Put double quotes around text that contains {delimiter!r}."
                )
            if any(cell.strip() for cell in cells) and cells != header:
                cells += [""] * (len(header) - len(cells))
                named = {
                    name if name.strip() else f"column {index}": cell
                    for index, (name, cell) in enumerate(zip(header, cells, strict=False), 1)
                    if name.strip() or cell.strip()
                }
                yield line, named
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}:{line}: the quotes in this row do not pair up ({error}). "
            'Close the quote, and write a quote inside quoted text as "".'
        ) from None


def _header(path: Path, top: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line, delimiter and names."""
    delimiters = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    found = [
        (number, delimiter, names)
        for number, line in enumerate(top, 1)
        for delimiter in delimiters
        for names in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        if any(fold_name(name) in columns for name in names)
    ]
    if not found:
        raise InputError(
            f"{path}:1: no header names a column of questions. "
            "Add a header row, and call that column 'question' or give --column question=NAME."
        )
    # A title may itself read "Questions", so a row that names several columns wins.
    wide = [header for header in found if sum(bool(name.strip()) for name in header[2]) > 1]
    number, delimiter, names = (wide or found)[0]
    folded = [fold_name(name) for name in names if name.strip()]
    if twice := [name for name in folded if folded.count(name) > 1]:
        raise InputError(f"{path}:{number}: two columns are called '{twice[0]}'. Rename one.")
    return number, delimiter, names


def _json_lines(path: Path) -> Iterator[Record]:
    for number, line in enumerate(_lines(path), 1):
        if line.strip():
            value = _parse(line.rstrip(), path, number, "Put one whole JSON object on each line.")
            yield _record(value, path, number)


def _json(path: Path, columns: Sequence[str]) -> Iterator[Record]:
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
