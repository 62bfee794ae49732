"""Saved runs and evals, gathered for one page that lists them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from covegraph.errors import InputError
from covegraph.evals.report import Report
from covegraph.runs import catalogue, store
from covegraph.runs.trace import Trace

MOST_BYTES = 10_000_000  # of saved files on the page. Those that do not fit are only listed


@dataclass(frozen=True)
class Index:
    search: str
    entries: list[tuple[catalogue.Entry, Trace | Report | None]]  # newest first


def read_record(path: Path) -> Trace | Report:
    return cast("Trace | Report", store.read(path, Trace, Report))


def read_index(search: str = "") -> Index:
    index, room = Index(search, []), MOST_BYTES
    for entry in catalogue.entries(search):
        record = None
        with suppress(InputError, OSError):  # `cove view ID` says what is wrong with it
            if (size := entry.path.stat().st_size) <= room:
                record, room = read_record(entry.path), room - size
        index.entries.append((entry, record))
    if not index.entries:
        raise InputError(
            f"No run that is saved in {store.folder()} fits. "
            "Give fewer words, or make a run with `cove ask`."
        )
    return index
