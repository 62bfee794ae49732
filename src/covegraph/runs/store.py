"""Saved runs and evals: one JSON file each, named so that the newest sorts last."""

import json
import os
import secrets
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from platformdirs import user_data_path
from pydantic import BaseModel, ValidationError

from covegraph import files
from covegraph.errors import InputError, suggest

Record = TypeVar("Record", bound=BaseModel)  # has `format` and `version` fields with defaults

NAMES = "[0-9]" * 8 + "-*.json"


def folder() -> Path:
    """`$COVE_RUNS`, or else a folder of this user's own."""
    if chosen := os.environ.get("COVE_RUNS"):
        return files.user_path(chosen)
    return user_data_path("covegraph", appauthor=False) / "runs"


def save(record: BaseModel) -> Path:
    """Write a run or an eval to a new file in `folder()`."""
    kind = type(record).model_fields["format"].default.removeprefix("covegraph.")
    path = folder() / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{kind}-{secrets.token_hex(2)}.json"
    write_private(path, json.dumps(record.model_dump(mode="json")))
    return path


def write_private(path: Path, text: str) -> None:
    """Write in one step, with no moment at which another user could read the text."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=path.parent) as hidden:
            partial = Path(hidden, path.name)
            files.write_text(partial, text)
            partial.chmod(0o600)
            partial.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write in {path.parent}: {error.strerror}. Set COVE_RUNS to another folder."
        ) from None


def find(name: str | None = None) -> Path:
    """The file at that path, or the saved record whose name holds `name`, or else the latest."""
    if name and os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return Path(name)
    saved = sorted(folder().glob(NAMES))
    if not saved and not name:
        raise InputError(f"Nothing is saved in {folder()} yet. Make a run with `cove ask`.")
    if not name:
        return saved[-1]
    matches = [path for path in saved if name in path.name]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            f"'{name}' fits {len(matches)} saved runs. "
            f"Give more of the name; the latest is {matches[-1].stem}."
        )
    hint = suggest(name, [path.stem for path in saved[-5:]]) or "Check the path."
    raise InputError(f"'{name}' is neither a file nor a run saved in {folder()}. {hint}")


def read(path: Path, *kinds: type[Record]) -> Record:
    """Open a saved record as whichever of `kinds` has its format."""
    try:
        data = json.loads(files.read_text(path))
    except (ValueError, RecursionError) as error:
        raise _damaged(path, str(error)) from None
    found = data.get("format") if isinstance(data, dict) else None
    kind = next((kind for kind in kinds if kind.model_fields["format"].default == found), None)
    if kind is None:
        raise InputError(
            f"{path} is not a saved run or eval (its format is {found!r}). "
            "Give a file that `cove ask`, `cove check` or `cove eval` saved."
        )
    version, known = data.get("version"), kind.model_fields["version"].default
    if isinstance(version, int) and version > known:
        raise InputError(
            f"{path} has format version {version}, and this covegraph reads up to {known}. "
            "Upgrade covegraph."
        )
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Restore it, or make the run again.")
