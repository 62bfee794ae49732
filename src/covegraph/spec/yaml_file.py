"""Reads YAML so that every key remembers its line, and `no` stays a string."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from covegraph import limits
from covegraph.errors import Problem, SpecError
from covegraph.files import read_text

_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(\d{1,18}(\.\d*)?|\.\d+)([eE]-?\d+)?")


class Place(NamedTuple):
    file: str
    line: int

    def problem(self, message: str) -> Problem:
        return Problem(self.file, self.line, message)


class Table(dict[str, Any]):
    """A YAML mapping, with the place of each key."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.places: dict[str, Place] = {}

    def at(self, key: object) -> Place:
        return self.places.get(str(key), self.place)

    def put(self, key: str, value: Any, place: Place) -> None:
        self[key] = value
        self.places[key] = place


def scalar(text: str) -> Any:
    """What an unquoted word means: a number, true, false, null or else itself."""
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("-").isdigit() else float(text)
    return _CONSTANTS.get(text.lower(), text)


def read_yaml(path: Path, problems: list[Problem], *, only_text: bool = False) -> Table:
    """The file's mapping. Adds to `problems` where it can go on, and raises where it cannot."""
    start = Place(str(path), 1)
    text = read_text(path, limits.SPEC_BYTES)
    try:
        events = yaml.parse(text, Loader=yaml.CSafeLoader)
        documents = _Reader(start.file, events, problems, only_text).documents()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        place = Place(start.file, mark.line + 1) if mark else start
        if mark and (line := "".join(text.split("\n")[mark.line : mark.line + 1])):
            cause += f", in {line[:60]!r}"  # as a literal, so that a tab or an odd space shows
        remedy = "Indent with spaces, and put quotes around text that holds ': ', '#' or '{'."
        raise SpecError([place.problem(f"not valid YAML: {cause}. {remedy}")]) from None
    match [document for document in documents if document]:
        case []:
            return Table(start)
        case [Table() as table]:
            return table
    raise SpecError([start.problem("expected one mapping. Write it as 'key: value' lines.")])


class _Reader:
    """Builds values from parser events, which bounds nesting and aliases before they cost."""

    def __init__(
        self, file: str, events: Iterator[Any], problems: list[Problem], only_text: bool
    ) -> None:
        self.file, self.events, self.problems, self.only_text = file, events, problems, only_text
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0

    def documents(self) -> list[Any]:
        return [self.value(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]

    def place(self, event: Any) -> Place:
        return Place(self.file, event.start_mark.line + 1)

    def refuse(self, event: Any, message: str) -> SpecError:
        return SpecError([self.place(event).problem(message)])

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def count(self, event: Any, values: int) -> None:
        self.size += values
        if self.size > limits.YAML_VALUES:
            raise self.refuse(event, f"over {limits.YAML_VALUES:,} values. Use fewer aliases.")

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(event, f"no anchor &{event.anchor} ends before here. Add one.")
            value, size = self.anchors[event.anchor]
            self.count(event, size)
            return value
        if event.tag:
            raise self.refuse(event, f"tags such as '{event.tag}' are not read. Remove it.")
        if depth > limits.YAML_DEPTH:
            raise self.refuse(event, f"nested over {limits.YAML_DEPTH} levels deep. Flatten it.")
        before = self.size
        self.count(
            event, 1 + len(getattr(event, "value", "")) // 100
        )  # an alias repeats long text too
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or self.only_text else scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(child, depth + 1) for child in self.children()]
        else:
            value = self.table(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def table(self, start: Any, depth: int) -> Table:
        table = Table(self.place(start))
        written: set[str] = set()
        for key in self.children():
            if not isinstance(key, yaml.ScalarEvent):
                raise self.refuse(key, "a key must be a word. Put quotes around '{{ ... }}'.")
            value = self.value(event := next(self.events), depth + 1)
            if start.flow_style and getattr(event, "value", None) == "" and not event.style:
                message = f"'{key.value}' has no value. Put quotes around text that holds a comma."
                self.problems.append(self.place(key).problem(message))
            elif key.value == "<<":
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, Table):
                        raise self.refuse(key, "'<<' merges mappings. Give it an alias of one.")
                    for name in [name for name in merged if name not in table]:
                        table.put(name, merged[name], merged.at(name))
            elif key.value in written:
                first = table.at(key.value).line
                message = f"'{key.value}' is also on line {first}. Rename or remove one."
                self.problems.append(self.place(key).problem(message))
            else:
                table.put(key.value, value, self.place(key))
                written.add(key.value)
        return table
