"""JSON as passages: one for each object, with a `key: value` to a line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from covegraph.evidence.passages import Passage, named, runs, trail
from covegraph.text.words import one_line, size

Fields = tuple[tuple[str, Any], ...]  # an object; unlike a dict, it keeps a key that comes twice

_WORD_EDGE = re.compile(
    r"_|(?<=[^\W\d])[-.](?=[^\W\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
    r"|(?<=\w[a-z])(?!(?<=[A-Z][a-z])[A-Z][a-z](?![a-z]))(?=[A-Z])"  # WiFi and iPhone stay whole
)
# The keys that say what an object is about, best first.
_SUBJECT_KEYS = ["name|title", ".* (name|title)|label|subject", "id|sku|code|key", ".* (id|number)"]
_SUBJECT_WORDS = 15


def parse(text: str) -> Any:
    """Numbers stay as they were written, so that 49.90 is not 49.9."""
    return json.loads(
        text,
        object_pairs_hook=tuple,
        parse_float=str,
        parse_int=str,
        parse_constant=lambda constant: None if constant == "NaN" else constant,
        strict=False,
    )


def flatten(value: Any, key: str = "", heading: str = "", path: str = "") -> Iterator[Passage]:
    """The passages of a parsed value. Each one's place is its object's path, as in `.plans[0]`."""
    if isinstance(value, tuple) and value:
        yield from _object(value, key, heading, path)
        return
    for run in runs(_lines(key, value)):
        yield Passage(path, "\n".join(run), heading)
    for number, item in enumerate(value if isinstance(value, list) else []):
        if _nests(item):
            yield from flatten(item, key, heading, f"{path}[{number}]")


def _object(fields: Fields, key: str, heading: str, path: str) -> Iterator[Passage]:
    subject_key, subject = _subject(fields, is_record=not path or path.endswith("]"))
    subject_line = _lines(f"{key} {subject_key}".strip(), dict(_worded(fields)).get(subject_key))
    flat = [(name, value) for name, value in _worded(fields) if not _holds_objects(value)]
    lines = (line for name, value in flat for line in _lines(f"{key} {name}".strip(), value))
    for run in runs(lines):
        names_itself = set(subject_line) <= set(run)
        yield Passage(path, "\n".join(run), heading if names_itself else trail(heading, subject))
    for name, value in fields:
        if _holds_objects(value):
            yield from flatten(value, _words(name), trail(heading, key, subject), f"{path}.{name}")


def _subject(fields: Fields, is_record: bool) -> tuple[str, str]:
    """The key of the field that names an object, and the heading that it makes."""
    short = [
        (name, one_line(value))
        for name, value in _worded(fields)
        if isinstance(value, str) and 0 < size(value) <= _SUBJECT_WORDS and len(value) < 150
    ]
    for keys in _SUBJECT_KEYS:
        for name, value in short:
            if re.fullmatch(keys, name):
                return name, value if keys == _SUBJECT_KEYS[0] else f"{name}: {value}"
    # As in a table, a record's first field tends to name it: {"plan": "Pro", ...}.
    for name, value in short[:1]:
        if is_record and name == _words(fields[0][0]) and any(map(str.isalpha, value)):
            return name, f"{name}: {value}"
    return "", ""


def _lines(key: str, value: Any) -> list[str]:
    if not (isinstance(value, list) and value):
        return named(key, _scalar(value))
    items = [_scalar(item) for item in value if not _nests(item)]
    separator = "; " if any("," in item for item in items) else ", "
    return [line for run in runs(items) for line in named(key, separator.join(run))]


def _scalar(value: Any) -> str:
    if value is None:
        return "not known"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (value.strip() or "empty") if isinstance(value, str) else "none"


def _nests(value: Any) -> bool:
    return isinstance(value, tuple | list) and bool(value)


def _holds_objects(value: Any) -> bool:
    return any(map(_nests, value)) if isinstance(value, list) else _nests(value)


def _worded(fields: Fields) -> list[tuple[str, Any]]:
    return [(_words(name), value) for name, value in fields]


def _words(key: str) -> str:
    return one_line(_WORD_EDGE.sub(" ", key)).lower()
