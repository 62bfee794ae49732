"""The passages of a set of files in SQLite, brought up to date file by file."""

import hashlib
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from langchain_core.documents import Document

from covegraph import limits
from covegraph.errors import InputError
from covegraph.evidence import formats, search
from covegraph.evidence.finding import File
from covegraph.evidence.passages import Passage
from covegraph.files import read_at_most
from covegraph.text.words import size

_SCHEMA = f"""
PRAGMA cache_spill = OFF;  -- or else readers would be locked out long before a commit
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS files (
    key BLOB PRIMARY KEY, stamp TEXT, digest BLOB, words INTEGER, problem TEXT);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, file BLOB, place TEXT, text TEXT, heading TEXT);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
{search.TABLE};
"""
_WAIT_SECONDS = 120  # for another process's commit
_COMMIT_SECONDS = 2  # so that an interrupted run has not been in vain
_CLOCK_SECONDS = 2  # a file may change again this soon, and keep its time stamp


class Index:
    """Other processes may share the database. Each sees just the files that it was given."""

    def __init__(self, files: list[File], path: Path | None = None) -> None:
        self._files = {file.key: file for file in files}
        self._path = path
        self._failed: dict[bytes, str] = {}  # files that would not open, which may yet change
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path or ":memory:", _WAIT_SECONDS, check_same_thread=False)
        self.close = weakref.finalize(self, self._db.close)
        self._db.executescript(_SCHEMA)

    def is_current(self, existing: set[bytes]) -> bool:
        return not self._stale() and self._stamps().keys() <= existing

    def update(self, existing: set[bytes]) -> None:
        """Reads the files that have changed, and forgets those that are not among `existing`."""
        from tqdm import tqdm

        stale = self._stale()
        total = sum(file.status.st_size for file in stale)
        bar = tqdm(desc="Indexing", total=total, unit="B", unit_scale=True, delay=2, disable=None)
        with self._db, bar:
            for key in self._stamps().keys() - existing:
                self._forget(key)
            committed = time.monotonic()
            for file in stale:
                self._refresh(file)
                bar.update(file.status.st_size)
                if time.monotonic() - committed > _COMMIT_SECONDS:
                    self._db.commit()
                    committed = time.monotonic()

    def summary(self) -> list[tuple[File, int, str]]:
        """Each file, its number of words, and a message about what could not be read of it."""
        rows = self._db.execute("SELECT key, words, problem FROM files")
        known = {key: (words, problem) for key, words, problem in rows}
        known |= {key: (0, problem) for key, problem in self._failed.items()}
        return [(file, *known.get(key, (0, ""))) for key, file in self._files.items()]

    def documents(self) -> list[Document]:
        of_file = "SELECT place, text, heading FROM passages WHERE file = ? ORDER BY id"
        with self._lock:
            return [
                Passage(*row).document(str(file.name))
                for key, file in self._files.items()
                for row in self._db.execute(of_file, (key,))
            ]

    def search(self, query: str, count: int) -> list[Document]:
        """The best passages. Of those that read the same, as a page's footer does, just one."""
        ranked = """SELECT file, place, text, heading FROM search(?)
            JOIN passages ON id = search.rowid ORDER BY rank"""
        found: dict[str, Document] = {}
        try:
            with (
                self._lock,
                closing(self._db.execute(ranked, (search.any_term_of(query),))) as rows,
            ):
                for key, *row in rows:
                    if key in self._files:
                        document = Passage(*row).document(str(self._files[key].name))
                        found.setdefault(document.page_content, document)
                    if len(found) == count:
                        break
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot search {self._path}: {error}. Delete that file.") from None
        return list(found.values())

    def _stamps(self) -> dict[bytes, str]:
        return dict(self._db.execute("SELECT key, stamp FROM files"))

    def _stale(self) -> list[File]:
        stamps = self._stamps()
        return [file for key, file in self._files.items() if stamps.get(key) != _stamp(file)]

    def _refresh(self, file: File) -> None:
        is_settled = abs(time.time() - file.status.st_mtime) > _CLOCK_SECONDS
        stamp = _stamp(file) if is_settled else ""
        try:
            data = _read_bytes(file)
        except formats.Unreadable as error:
            self._failed[file.key] = str(error)
            self._forget(file.key)
            return
        digest = hashlib.sha256(data).digest()
        same = "UPDATE files SET stamp = ? WHERE key = ? AND digest = ?"
        if self._db.execute(same, (stamp, file.key, digest)).rowcount:
            return
        passages, problem = formats.read(data, file.name.suffix.lower())
        self._forget(file.key)
        self._add(file.key, passages)
        words = sum(size(passage.content) for passage in passages)
        row = file.key, stamp, digest, words, _storable(problem)
        self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)

    def _add(self, key: bytes, passages: Iterable[Passage]) -> None:
        for passage in passages:
            row = key, *map(_storable, passage)
            added = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", row)
            self._db.execute(search.INSERT, (added.lastrowid, search.terms(passage.content)))

    def _forget(self, key: bytes) -> None:
        self._db.execute(
            "DELETE FROM search WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", (key,)
        )
        self._db.execute("DELETE FROM passages WHERE file = ?", (key,))
        self._db.execute("DELETE FROM files WHERE key = ?", (key,))


def _read_bytes(file: File) -> bytes:
    try:
        with file.name.open("rb") as opened:
            if file.status.st_size <= limits.FILE_BYTES:
                data = read_at_most(opened, limits.FILE_BYTES)  # a pipe does not tell its size
                if data is not None:
                    return data
    except OSError as error:
        raise formats.Unreadable(f"{error.strerror}. Check the file's permissions.") from None
    raise formats.Unreadable(f"this is over the limit of {limits.FILE_BYTES:,} bytes. Split it.")


def _stamp(file: File) -> str:
    status = file.status
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()  # JSON and PDF can hold lone surrogates
