"""Saved runs and evals: one JSON file each, named so that the newest sorts last."""

import json
import os
import re
import secrets
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from platformdirs import user_data_path
from pydantic import BaseModel, ValidationError

from covegraph import files
from covegraph.errors import InputError
from covegraph.runs.packing import pack, unpack

Record = TypeVar("Record", bound=BaseModel)  # has `format` and `version` fields with defaults

INDEX = "index"  # the name of the page that lists them
_NAME = re.compile(r"\d{4}[01]\d[0-3]\d-[0-2]\d{5}-\d{6}-(run|eval)-[0-9a-f]+\.json")


def folder() -> Path:
    """`$COVE_RUNS`, or else a folder of this user's own."""
    if chosen := os.environ.get("COVE_RUNS"):
        return files.user_path(chosen)
    return user_data_path("covegraph", appauthor=False) / "runs"


def saved() -> list[Path]:
    """Oldest first. Any other file in the folder is left alone."""
    return sorted(path for path in folder().glob("*.json") if _NAME.fullmatch(path.name))


def page_path(name: str) -> Path:
    return folder() / "pages" / f"{name}.html"


def save(record: BaseModel) -> Path:
    """Write a run or an eval to a new file in `folder()`."""
    fields = type(record).model_fields
    kind = fields["format"].default.removeprefix("covegraph.")
    path = folder() / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{kind}-{secrets.token_hex(3)}.json"
    data = record.model_dump(mode="json") | {"version": fields["version"].default}
    pack(data)
    write_private(path, json.dumps(data, separators=(",", ":")))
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
    paths = saved()
    if not paths and not name:
        raise InputError(f"Nothing is saved in {folder()} yet. Make a run with `cove ask`.")
    if not name:
        return paths[-1]
    matches = [path for path in paths if name in path.name]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            f"'{name}' fits {len(matches)} saved runs. "
            f"Give more of the name; the latest is {matches[-1].stem}."
        )
    raise InputError(
        f"'{name}' is neither a file nor a run saved in {folder()}. `cove runs` lists those."
    )


def read_json(path: Path) -> Any:
    try:
        return json.loads(files.read_text(path))
    except (ValueError, RecursionError) as error:
        raise _damaged(path, str(error)) from None


def read(path: Path, *kinds: type[Record]) -> Record:
    """Open a saved record as whichever of `kinds` has its format."""
    data = read_json(path)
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
        unpack(data)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise _damaged(path, "a part that it shares is missing") from None
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Restore it, or make the run again.")
