"""From the paths that a user gives to an index of their files."""

import os
from collections.abc import Sequence
from pathlib import Path

from langchain_core.documents import Document

from covegraph.errors import InputError
from covegraph.evidence.cache import updated_index
from covegraph.evidence.finding import File, find_files, report_skipped, warn
from covegraph.evidence.index import Index
from covegraph.files import user_path

Paths = str | Path | Sequence[str | Path]
Checked = str | Path | int | None  # the file under check, by path or by descriptor


def read_evidence(paths: Paths, *, without: Checked = None) -> list[Document]:
    """Every passage of these files and folders, but for those of the file `without`."""
    return open_index(paths, without).documents()


def open_index(paths: Paths, without: Checked = None) -> Index:
    given = [user_path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    listing = find_files(given)
    report_skipped(listing)
    own = _same_as(without, listing.files)
    others = [file for file in listing.files if file not in own]
    index = updated_index(given, others, {file.key for file in listing.files})
    summary = index.summary()
    for file, words, problem in summary:
        if problem and not words and file.is_named:
            raise InputError(f"{file.name}{problem}")
        if problem or not words:
            warn(f"Skipped {file.name}{problem or ': it holds no text.'}")
    if not any(words for _, words, _ in summary):
        raise InputError(_nothing_left(given, own))
    for file in own:
        warn(f"Skipped {file.name}: this is the file under check.")
    return index


def _same_as(checked: Checked, files: list[File]) -> list[File]:
    file_or_number = user_path(checked) if isinstance(checked, str | Path) else checked
    if file_or_number is None or not os.path.exists(file_or_number):  # noqa: PTH110
        return []
    status = os.stat(file_or_number)  # noqa: PTH116
    return [file for file in files if os.path.samestat(status, file.status)]


def _nothing_left(paths: list[Path], own: list[File]) -> str:
    if own:
        return (
            f"{own[0].name} is the file under check, and cannot be its own evidence. "
            "Give other files with --evidence."
        )
    return (
        f"No text in {', '.join(map(str, paths))}. Give text, Markdown, PDF, Word, PowerPoint, "
        "Excel, HTML, CSV or JSON files."
    )
