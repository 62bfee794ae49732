"""Which files the given paths hold, and telling the user of those that are left out."""

import logging
import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from covegraph.errors import InputError
from covegraph.evidence.formats import READERS, SAVE_AS
from covegraph.text.terminal import printable_line

_NAMES_SHOWN = 5


class File(NamedTuple):
    name: Path  # as the user spelled it, for citations
    key: bytes  # the same from any working folder
    status: os.stat_result
    is_named: bool  # outright, and not just found in a folder


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    skipped: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))  # by reason


def find_files(paths: Sequence[Path]) -> Listing:
    """Each file once, however many links lead to it."""
    listing = Listing()
    files: dict[object, File] = {}
    folders: set[Path] = set()
    for path in paths:
        try:
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                found = list(_walk(path, folders, listing.skipped))
            else:
                found = [File(path, bytes(path.parent.resolve() / path.name), status, True)]
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        for file in found:
            identity = (file.status.st_dev, file.status.st_ino or file.key)
            if file.is_named or identity not in files:
                files[identity] = file
    listing.files = list(files.values())
    return listing


def _walk(folder: Path, seen: set[Path], skipped: dict[str, list[Path]]) -> Iterator[File]:
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    # Links come last, so that a file is cited by its own name.
    for entry in sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name)):
        path = folder / entry.name
        suffix = path.suffix.lower()
        if entry.name.startswith((".", "~$")):
            skipped["hidden. Name one outright to have it read."].append(path)
            continue
        try:
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                yield from _walk(path, seen, skipped)
            elif suffix in SAVE_AS:
                skipped[f"this format is not read. Save it as {SAVE_AS[suffix]}."].append(path)
            elif suffix in READERS and stat.S_ISREG(status.st_mode):
                yield File(path, bytes(real / entry.name), status, False)
            else:
                skipped["not a known format. Name one outright to have it read as text."].append(
                    path
                )
        except OSError as error:
            skipped[f"{error.strerror}. Check the path."].append(path)


def report_skipped(listing: Listing) -> None:
    for reason, paths in listing.skipped.items():
        names = ", ".join(map(str, paths[:_NAMES_SHOWN]))
        more = f" and {len(paths) - _NAMES_SHOWN:,} more" if len(paths) > _NAMES_SHOWN else ""
        warn(f"Skipped {names}{more}: {reason}")


def warn(message: str) -> None:
    _warn_once(printable_line(message), Path.cwd())


@lru_cache(maxsize=10_000)  # one command may load the same evidence for several graphs
def _warn_once(message: str, _folder: Path) -> None:
    logging.getLogger("covegraph").warning(message)
