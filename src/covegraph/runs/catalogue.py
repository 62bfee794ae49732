"""What is saved, by question: listing, finding and removing runs and evals."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from covegraph.errors import InputError
from covegraph.runs import store
from covegraph.runs.verdicts import label_of
from covegraph.text.words import fold, one_line

_TITLE_CHARS = 200


@dataclass(frozen=True)
class Entry:
    path: Path
    kind: str  # "run" or "eval"
    title: str  # its question, or the name of its file
    graph: str = ""
    status: str = "unreadable"  # or complete, incomplete or failed
    verdicts: dict[str, int] = field(default_factory=dict)  # claims, by `label_of`
    about: str = ""  # what a search reads

    @property
    def id(self) -> str:
        return self.path.stem.rpartition("-")[2]

    @property
    def saved(self) -> datetime:
        return datetime.strptime(self.path.name[:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)

    def described(self) -> dict[str, Any]:
        """As `cove runs --json` prints it."""
        names = "id", "kind", "title", "graph", "status", "verdicts"
        where = {"saved": self.saved.isoformat(), "path": str(self.path)}
        return {name: getattr(self, name) for name in names} | where


def entries(search: str = "") -> Iterator[Entry]:
    """Newest first, those in which each word of `search` starts a word."""
    wanted = fold(search).split()
    if search.strip() and not wanted:
        return  # "?" must not stand for everything, least of all in a removal
    for entry in map(_entry, reversed(store.saved())):
        about = f" {fold(entry.about)} {entry.id}"
        # Chinese and Japanese put no space before a word.
        if all((f" {word}" if word.isascii() else word) in about for word in wanted):
            yield entry


def find(name: str | None = None) -> Path:
    """The file at that path, the record with that id, or else the latest with those words."""
    if not name:
        return store.find()
    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return Path(name) if _may_be_record(Path(name)) else _check_of(Path(name))
    named = [path for path in store.saved() if path.stem.endswith(f"-{name}")]
    found = named[-1] if named else next((entry.path for entry in entries(name)), None)
    return found or store.find(name)


def _may_be_record(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return path.suffix in (".json", ".jsonl") or file.read(1) == b"{"
    return True  # reading it will say what is wrong


def _check_of(text: Path) -> Path:
    for entry in entries(text.name):
        return entry.path
    raise InputError(f"{text} is no saved run, and no run is of it. Make one with `cove check`.")


def remove(entry: Entry) -> None:
    """With every page that was made of it, since those hold its text too."""
    for path in store.page_path(entry.path.stem), store.page_path(store.INDEX), entry.path:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot remove {path}: {error.strerror}. Remove it by hand."
            ) from None


def _entry(path: Path) -> Entry:
    """Reads the JSON without validating it, which would take several times as long."""
    kind = path.stem.split("-")[-2]
    try:
        return (_of_eval if kind == "eval" else _of_run)(path, store.read_json(path))
    except (InputError, LookupError, TypeError, AttributeError):
        return Entry(path, kind, path.name)


def _of_run(path: Path, run: dict[str, Any]) -> Entry:
    result, file = run["result"] or {}, run.get("file") or ""
    named = " · ".join(filter(None, [file, run["query"]]))
    title = one_line(named or result.get("draft") or run["draft"] or "")[:_TITLE_CHARS]
    verdicts = Counter(map(label_of, result.get("claims", [])))
    about = f"{named or title} {run['graph']}"
    return Entry(path, "run", title, run["graph"], result.get("status", "failed"), verdicts, about)


def _of_eval(path: Path, report: dict[str, Any]) -> Entry:
    graphs = ", ".join(each["graph"] for each in report["summaries"] if each["role"] == "graph")
    metrics = [summary["metrics"] for summary in report["summaries"]]
    is_short = any(each.get("failed") or each.get("incomplete") for each in metrics)
    outcomes = (each for question in report["questions"] for each in question["outcomes"].values())
    results = ((outcome["trace"] or {}).get("result") or {} for outcome in outcomes)
    verdicts = Counter(label_of(claim) for result in results for claim in result.get("claims", []))
    status, about = "incomplete" if is_short else "complete", f"{report['data']} {graphs} eval"
    return Entry(path, "eval", report["data"], graphs, status, verdicts, about)
