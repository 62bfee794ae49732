"""The results of `cove run`, read for viewing: the worst rows, and counts of all."""

import heapq
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from covegraph.errors import InputError
from covegraph.results import Result, flags
from covegraph.runs.batch_file import VERSION
from covegraph.runs.columns import ColumnFinder
from covegraph.runs.verdicts import STANDINGS, standing

MOST_ROWS = 2_000  # on one page
_OPENING = re.compile(rb'\{"(cove_)*cove": ?\{')
_RESULT = TypeAdapter(Result)


@dataclass(frozen=True)
class Row:
    stamp: dict[str, Any]  # what made it
    fields: dict[str, Any]  # the user's columns
    result: Result | None
    error: str | None

    def rank(self) -> tuple[int, float, int, int]:
        """The worst sorts first."""
        result = self.result
        score = result.get("score") if result else None
        flagged = sum(map(flags, result["claims"])) if result else 0
        place = STANDINGS.index(standing(result))
        return place, 1.0 if score is None else score, -flagged, self.stamp["row"]

    def question(self) -> str:
        """From a column with a usual name, or else the first that the run read."""
        named = str(self.stamp.get("columns", "")).partition("#")[0].split(",")[0]
        for chosen in {}, {"question": named}:
            finder = ColumnFinder({"answer": "", "contexts": "", **chosen})
            finder.see(self.fields)
            with suppress(InputError):
                if found := finder.columns("").read(self.fields)["question"]:
                    return str(found)
        return ""


@dataclass
class Batch:
    name: str
    rows: list[Row] = field(default_factory=list)  # the worst, worst first
    standings: Counter[str] = field(default_factory=Counter)  # of all rows


def is_batch(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return path.suffix == ".jsonl" or bool(_OPENING.match(file.read(200)))
    return False


def read_batch(path: Path) -> Batch:
    batch = Batch(path.name)

    def counted() -> Iterator[Row]:
        for row in _rows(path):
            batch.standings[standing(row.result)] += 1
            yield row

    batch.rows = heapq.nsmallest(MOST_ROWS, counted(), key=Row.rank)
    if not batch.rows:
        raise InputError(f"{path} holds no results yet. Wait for `cove run` to finish a row.")
    return batch


def _rows(path: Path) -> Iterator[Row]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield _row(json.loads(line), f"{path}:{number}")
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                is_cut = not line.endswith(b"\n") and not isinstance(error, ValidationError)
                if is_cut and _OPENING.match(line):
                    return  # the run is still writing it
                raise InputError(
                    f"{path}:{number}: this line is not a result of `cove run`. "
                    "Give the file that its --out named."
                ) from None


def _row(fields: dict[str, Any], place: str) -> Row:
    # Our keys gain "cove_" while a user's column has their name. The stamp comes first, and the
    # outcome after the user's columns.
    stamp = fields.pop(next(iter(fields), ""))
    if stamp["version"] != VERSION:
        raise InputError(
            f"{place}: this result has format {stamp['version']!r}, and this covegraph "
            f"reads {VERSION}. Upgrade it."
        )
    names = {re.sub("^(cove_)+", "", name): name for name in fields}
    ours = {
        key: fields.pop(names[key]) for key in (*Result.__annotations__, "error") if key in names
    }
    stamp["row"] = int(stamp["row"])
    if ours["status"] == "failed":
        return Row(stamp, fields, None, str(ours["error"]))
    given = {key: value for key, value in ours.items() if value is not None}
    return Row(stamp, fields, _RESULT.validate_python(given), None)
