"""A batch's results as JSON Lines. The file is its own journal: each line says what made it."""

import json
import os
import shutil
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from covegraph.errors import InputError
from covegraph.results import Result
from covegraph.runs.batch_rows import Job, Questions
from covegraph.runs.batch_setup import USUAL_COLUMNS, differences
from covegraph.runs.verdicts import count_verdicts

_ADDED = Result.__optional_keys__  # which the results of 0.1.0 lack
VERSION = 1
MISSING = -1
ELSEWHERE = "Choose another --out, or delete the file to start again."

# JSON allows these raw, but many readers take them for the end of a line.
_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class ResultFile:
    """Lines are added as rows finish, so a crash loses no finished row, and are sorted last."""

    def __init__(self, path: Path, questions: Questions) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a plain file. Give --out a file's name.")
        self.path, self.questions = path, questions
        self._real = path.resolve()
        self._lock = FileLock(self._real.with_name(f".{self._real.name}.lock"), timeout=0)
        self._offsets = array("q", [MISSING]) * len(questions)  # where each row's line starts
        self._setup: dict[str, str] = {}
        self._size = 0
        self.verdicts = Counter[str]()  # of the rows that are kept or added

    def __enter__(self) -> Self:
        if self.path.exists() and self.path.samefile(self.questions.path):
            raise InputError(f"--out would overwrite {self.path} itself. Choose another file.")
        with self._writing():
            self._real.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another run is writing {self.path}. Wait for it, or choose another --out."
                ) from None
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __contains__(self, row: int) -> bool:
        return self._offsets[row - 1] != MISSING

    def resume(self, setup: dict[str, str], by_weights: Callable[[], str]) -> int:
        """Keeps the complete results of earlier runs, and returns their number.

        `by_weights` gives the setup's model in the form that older results have.
        """
        self._setup = setup
        lines = 0
        with self._writing():
            with self._real.open("a+b") as file:
                file.seek(0)
                for line in file:
                    if self._is_torn(line):
                        file.truncate(self._size)
                        break
                    lines += 1
                    self._take(line, lines, by_weights)
                    self._size += len(line)
            kept = len(self._offsets) - self._offsets.count(MISSING)
            if kept < lines:
                self._rewrite()
        return kept

    def add(self, job: Job, outcome: dict[str, Any]) -> None:
        names = self.questions.names
        digest = self.questions.digest(job.row)
        stamp = {"version": VERSION, "row": job.row, "input": digest, **self._setup}
        ours = {names[name]: value for name, value in outcome.items()}
        text = json.dumps({names["cove"]: stamp, **job.fields, **ours}, ensure_ascii=False)
        line = f"{text.translate(_BREAKS)}\n".encode(errors="backslashreplace")
        with self._writing():
            try:
                with self._real.open("ab") as file:
                    file.write(line)
            except OSError:
                os.truncate(self._real, self._size)
                raise
        self._offsets[job.row - 1] = self._size
        self.verdicts += count_verdicts(outcome)
        self._size += len(line)

    def tidy(self) -> None:
        """Puts the lines in the input's order."""
        if any(first > second for first, second in pairwise(self._offsets)):
            with self._writing():
                self._rewrite()

    def _is_torn(self, line: bytes) -> bool:
        """Whether a crash cut this line short. A stranger's only line is never taken for one."""
        start = f'{{"{self.questions.names["cove"]}": {{"version"'.encode()
        return not line.endswith(b"\n") and (self._size > 0 or start.startswith(line[: len(start)]))

    def _take(self, line: bytes, number: int, by_weights: Callable[[], str]) -> None:
        names, place = self.questions.names, f"{self.path}:{number}"
        try:
            result = json.loads(line)
            stamp = result[names["cove"]]
            if stamp["version"] != VERSION:
                raise InputError(
                    f"{place}: this result has format {stamp['version']!r}, and this covegraph "
                    f"reads {VERSION}. Upgrade it, or choose another --out."
                )
            older = "columns" not in stamp
            stamp = {"columns": USUAL_COLUMNS, **stamp}
            others = differences(self._setup, stamp)
            same = self.questions.is_same(stamp["row"], stamp["input"])
            complete = result[names["status"]] == "complete"
            same = same and all(names[key] in result for key in names.keys() - _ADDED)
            verdicts = count_verdicts({name: result.get(ours) for name, ours in names.items()})
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError(
                f"{place}: this line is not a result for {self.questions.path}. {ELSEWHERE}"
            ) from None
        if older and others == ["model"] and stamp["model"][-8:] == by_weights()[-8:]:
            others = []
        if others:
            was = "; ".join(f"{p} {stamp[p]}, now {self._setup[p]}" for p in others)
            raise InputError(
                f"{place}: this result comes from another setup ({was}). "
                f"To go on, use the earlier one. {ELSEWHERE}"
            )
        if complete and not same:
            raise InputError(
                f"{place}: row {stamp['row']} of {self.questions.path} has changed since this "
                f"result. To go on, put it back. {ELSEWHERE}"
            )
        if complete and stamp["row"] not in self:
            self.verdicts += verdicts
            self._offsets[stamp["row"] - 1] = self._size

    def _rewrite(self) -> None:
        """Replaces the file in one step with the lines that count, in order."""
        partial = self._real.with_name(f".{self._real.name}.partial")
        try:
            with self._real.open("rb") as old, partial.open("wb") as new:
                shutil.copymode(self._real, partial)
                for index, offset in enumerate(self._offsets):
                    if offset != MISSING:
                        old.seek(offset)
                        self._offsets[index] = new.tell()
                        new.write(old.readline())
                new.flush()
                os.fsync(new.fileno())
                self._size = new.tell()
            partial.replace(self._real)
        finally:
            partial.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. No saved result is lost: "
                "make room or mend the path, and run the same command again."
            ) from None
