"""Replies kept in SQLite, so that a rerun is free and an interrupted run resumes."""

import hashlib
import json
import logging
import os
import sqlite3
import threading
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import platformdirs

from covegraph.errors import InputError
from covegraph.files import user_path
from covegraph.models.base import Model, Reply, Request, Token

VERSION = 1


def cache_folder() -> Path:
    """Where models, saved prompts and replies are kept. All of it is safe to delete."""
    chosen = os.environ.get("COVE_CACHE")
    return user_path(chosen).absolute() if chosen else platformdirs.user_cache_path("covegraph")


def default_cache_path() -> Path:
    return cache_folder() / "replies.sqlite"


def _key(identity: str, request: Request) -> str:
    *settings, _ = astuple(replace(request, on_text=None))  # who listens changes no reply
    return hashlib.sha256(json.dumps([identity, settings]).encode()).hexdigest()


class CachedModel(Model):
    """Answers a repeated request from disk. If the disk fails, the run goes on without it."""

    def __init__(self, model: Model, path: str | Path | None = None) -> None:
        self.model = model
        self.name = model.name
        self.path = Path(path or default_cache_path())
        self._connections: dict[int, sqlite3.Connection] = {}  # by process: they must not be shared
        self._lock = threading.Lock()
        self._warned = False

    def __reduce__(self) -> tuple[Any, ...]:
        return CachedModel, (self.model, self.path)

    def __del__(self) -> None:
        if connection := self._connections.get(os.getpid()):
            connection.close()

    async def identity(self) -> str:
        return await self.model.identity()

    async def is_identified(self) -> bool:
        return await self.model.is_identified()

    @property
    def calls_at_once(self) -> int:
        return self.model.calls_at_once

    def beside(self, other: Model) -> Model:
        return other if isinstance(other, CachedModel) else CachedModel(other, self.path)

    async def complete(self, request: Request) -> Reply:
        identity = await self.identity()
        if not await self.is_identified():
            self._warn(f"Replies of {self.name} are not cached, since its weights are not known.")
            return await self.model.complete(request)
        if row := self._execute("SELECT reply FROM replies WHERE key = ?", _key(identity, request)):
            saved = json.loads(row[0])
            tokens = tuple(Token(**token) for token in saved["tokens"])
            return Reply(**saved | {"tokens": tokens, "cached": True, "identity": identity})
        reply = await self.model.complete(request)
        saved = asdict(reply)
        if saved.pop("identity") not in ("", identity):
            # The server now runs another model, or ours wraps the one that gave the reply.
            identity = await self.identity()
        row = _key(identity, request), json.dumps(saved)
        self._execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", *row)
        return reply

    def _warn(self, message: str) -> None:
        if not self._warned:
            logging.getLogger("covegraph").warning(message)
        self._warned = True

    def _execute(self, statement: str, *values: str) -> Any:
        with self._lock:
            try:
                if os.getpid() not in self._connections:
                    self._connections[os.getpid()] = self._open()
                return self._connections[os.getpid()].execute(statement, values).fetchone()
            except (sqlite3.OperationalError, OSError) as error:
                self._warn(f"Replies are not being saved to {self.path}: {error}.")
                return None
            except sqlite3.DatabaseError as error:
                raise InputError(
                    f"{self.path} is not a usable reply cache: {error}. Delete it or name another."
                ) from None

    def _open(self) -> sqlite3.Connection:
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        # SQLite does not wait for its turn when two processes both switch to WAL.
        with FileLock(f"{self.path}.lock"):
            if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                connection.close()
                raise sqlite3.DatabaseError("a newer covegraph wrote it")
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL);"
                f"PRAGMA user_version = {VERSION};"
            )
        return connection
