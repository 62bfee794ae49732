"""The rows of a batch, and what becomes of one. A single process and Ray's workers share this."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from covegraph.errors import CoveError, InputError, ModelSetupError
from covegraph.results import Result
from covegraph.rows import QUERY, read_records, text_field
from covegraph.runs.batch_setup import USUAL_COLUMNS, digest
from covegraph.runs.columns import ColumnFinder, Columns
from covegraph.runs.contexts import as_evidence, read_contexts
from covegraph.runtime.state import Compiled

OUTCOME = (*Result.__annotations__, "error")


@dataclass(frozen=True)
class Job:
    row: int  # its position among the rows, from 1
    place: str  # its file and line
    fields: dict[str, Any]
    columns: Columns


Answered = tuple[Job, dict[str, Any]]


class Questions:
    """An input file. It is read through once first, so a broken one costs no model call."""

    def __init__(self, path: Path, columns: Mapping[str, str] | None = None) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file that can be read twice. Give a saved file.")
        self.path = path
        self._digests = array("Q")
        taken: set[str] = set()
        finder = ColumnFinder(columns)
        self._headers = finder.headers
        self.notes: list[str] = []
        for _, fields in read_records(path, self._headers, self.notes.append):
            finder.see(fields)
            self._digests.append(int(digest(fields), 16))
            taken.update(name for name in fields if name.startswith("cove") or name in OUTCOME)
        self.columns = finder.columns(path)
        # The user's columns keep their names. Ours give way, and do so alike on every row.
        self.names = {name: _free(name, taken) for name in ("cove", *OUTCOME)}

    def __len__(self) -> int:
        return len(self._digests)

    def digest(self, row: int) -> str | None:
        return f"{self._digests[row - 1]:016x}" if 0 < row <= len(self) else None

    def is_same(self, row: int, stored: str) -> bool:
        """Whether a result with this digest is of that row. 0.1.0 trimmed cells before it."""
        if not 0 < row <= len(self):
            return False
        return stored == self.digest(row) or stored == f"{self._trimmed_digests[row - 1]:016x}"

    @cached_property
    def _trimmed_digests(self) -> "array[int]":
        records = read_records(self.path, self._headers, trim=True)
        return array("Q", (int(digest(fields), 16) for _, fields in records))

    def reading(self) -> str:
        """Which columns are read, in the form of the other parts of a setup."""
        found = self.columns
        usual = set(found.question) <= set(QUERY) and not {*QUERY, "draft"} & set(found.unread)
        if usual and not (found.logged or found.contexts):
            return USUAL_COLUMNS
        read = [found.question, found.answer, found.contexts]
        return f"{','.join(name for names in read for name in names)}#{digest(read)[:8]}"

    def jobs(self) -> Iterator[Job]:
        row, changed = 0, InputError(f"{self.path} changed during the run. Run it again.")
        for row, (line, fields) in enumerate(read_records(self.path, self._headers), 1):
            if digest(fields) != self.digest(row):
                raise changed
            yield Job(row, f"{self.path.name}:{line}", fields, self.columns)
        if row < len(self):
            raise changed


def _free(name: str, taken: set[str]) -> str:
    return _free(f"cove_{name}", taken) if name in taken else name


async def _run(graph: Compiled, job: Job) -> dict[str, Any]:
    columns, row = job.columns, job.columns.read(job.fields)
    draft = text_field(row, ["answer"], job.place)
    if columns.logged and not draft:
        raise InputError(
            f"{job.place}: there is no answer to check under '{columns.answer[0]}'. "
            "Fill it in, or delete the row."
        )
    inputs: Any = {"query": text_field(row, ["question"], job.place) or "", "draft": draft}
    if not columns.contexts:
        return await graph.ainvoke(inputs)
    contexts = read_contexts(row["contexts"], job.place)
    result = await graph.ainvoke(inputs | {"evidence": as_evidence(contexts)})
    return result if contexts else result | {"verified": False}


async def answer(graph: Compiled, job: Job) -> dict[str, Any]:
    """The row's result and `error`. Raises only if no other row could succeed either."""
    try:
        outcome = await _run(graph, job)
    except ModelSetupError:
        raise
    except Exception as error:  # even a bug in a custom node must cost only the rows that meet it
        kind = "" if isinstance(error, CoveError) else f"{type(error).__name__}: "
        outcome = {"status": "failed", "error": f"{kind}{error}"}
    return {name: outcome.get(name) for name in OUTCOME}
