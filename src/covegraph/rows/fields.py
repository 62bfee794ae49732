"""The fields of one row, by name."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from covegraph.errors import InputError

QUERY = ("question", "query", "prompt", "input", "questions", "queries")
_SHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE|SPILL|ERROR)!)")
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""

Record = tuple[int, dict[str, Any]]  # a row's line, and its fields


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
    refuse_sheet_error(value, names[0], place)
    return None if value is None else str(value).strip()


def refuse_sheet_error(value: Any, name: str, place: str) -> None:
    """A spreadsheet takes text that starts with = or - for a formula, and saves only its error."""
    if isinstance(value, str) and _SHEET_ERROR.fullmatch(value):
        raise InputError(f"{place}: the {name} is the spreadsheet error {value}. Mend the cell.")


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
