"""The rows of a batch, and what becomes of one. A single process and Ray's workers share this."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covegraph.errors import CoveError, InputError, ModelSetupError
from covegraph.results import Result
from covegraph.rows import QUERY, read_records, text_field
from covegraph.runs.batch_setup import digest
from covegraph.spec.state import Compiled

OUTCOME = (*Result.__annotations__, "error")


@dataclass(frozen=True)
class Job:
    row: int  # its position among the rows, from 1
    place: str  # its file and line
    fields: dict[str, Any]


Answered = tuple[Job, dict[str, Any]]


class Questions:
    """An input file. It is read through once first, so a broken one costs no model call."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file that can be read twice. Give a saved file.")
        self.path = path
        self._digests = array("Q")
        taken: set[str] = set()
        for _, fields in read_records(path):
            self._digests.append(int(digest(fields), 16))
            taken.update(name for name in fields if name.startswith("cove") or name in OUTCOME)
        # The user's columns keep their names. Ours give way, and do so alike on every row.
        self.names = {name: _free(name, taken) for name in ("cove", *OUTCOME)}

    def __len__(self) -> int:
        return len(self._digests)

    def digest(self, row: int) -> str | None:
        return f"{self._digests[row - 1]:016x}" if 0 < row <= len(self) else None

    def jobs(self) -> Iterator[Job]:
        row, changed = 0, InputError(f"{self.path} changed during the run. Run it again.")
        for row, (line, fields) in enumerate(read_records(self.path), 1):
            if digest(fields) != self.digest(row):
                raise changed
            yield Job(row, f"{self.path.name}:{line}", fields)
        if row < len(self):
            raise changed


def _free(name: str, taken: set[str]) -> str:
    return _free(f"cove_{name}", taken) if name in taken else name


async def answer(graph: Compiled, job: Job) -> dict[str, Any]:
    """The row's result and `error`. Raises only if no other row could succeed either."""
    try:
        query = text_field(job.fields, QUERY, job.place)
        draft = text_field(job.fields, ["draft"], job.place)
        outcome = await graph.ainvoke({"query": query or "", "draft": draft})
    except ModelSetupError:
        raise
    except Exception as error:  # even a bug in a custom node must cost only the rows that meet it
        kind = "" if isinstance(error, CoveError) else f"{type(error).__name__}: "
        outcome = {"status": "failed", "error": f"{kind}{error}"}
    return {name: outcome.get(name) for name in OUTCOME}
