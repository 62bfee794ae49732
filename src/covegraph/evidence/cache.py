"""Keeping an index in the user's cache folder, or doing without where that fails."""

import hashlib
import sqlite3
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from covegraph import rows, text
from covegraph.evidence.finding import File, warn
from covegraph.evidence.index import Index
from covegraph.models.cache import cache_folder

SMALL_BYTES = 100_000  # less is indexed in a moment, and not worth keeping
UNUSED_DAYS = 30


def updated_index(paths: list[Path], files: list[File], existing: set[bytes]) -> Index:
    """An index of `files`, which are some or all of the `existing` ones that `paths` hold."""
    if sum(file.status.st_size for file in files) > SMALL_BYTES:
        path = cache_folder() / "evidence" / f"{_name(paths)}.sqlite"
        try:
            return _kept(path, files, existing)
        except (OSError, sqlite3.DatabaseError) as error:
            warn(f"Cannot keep the index in {path.parent}: {error}. Set COVE_CACHE elsewhere.")
    index = Index(files)
    index.update(existing)
    return index


def _kept(path: Path, files: list[File], existing: set[bytes]) -> Index:
    try:
        return _updated(path, files, existing)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:  # it is damaged
        path.unlink(missing_ok=True)
        return _updated(path, files, existing)


def _updated(path: Path, files: list[File], existing: set[bytes]) -> Index:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # a read-only index will do if it is current
        path.touch(mode=0o600)
        _delete_unused(path.parent)
    index = Index(files, path)
    if not index.is_current(existing):
        from filelock import FileLock

        # A second process waits here, and then finds that the work is done.
        with FileLock(path.with_suffix(".lock")):
            index.update(existing)
    return index


def _name(paths: list[Path]) -> str:
    places = sorted({bytes(path.resolve()) for path in paths})
    return hashlib.sha256(b"\0".join([_code_digest(), *places])).hexdigest()[:32]


@cache
def _code_digest() -> bytes:
    """Any change to how files are read or stemmed starts a new index."""
    folders = Path(__file__).parent, Path(text.__file__).parent, Path(rows.__file__).parent
    modules = sorted(module for folder in folders for module in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).digest()


def _delete_unused(folder: Path) -> None:
    for index in folder.glob("*.sqlite"):
        if time.time() - index.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
            for file in folder.glob(f"{index.stem}.*"):
                file.unlink()
