"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import io
import os
import re
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from covegraph import limits
from covegraph.errors import InputError, LimitError

_CHUNK_BYTES = 1 << 16
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapping of an encrypted file


def user_path(name: str | Path) -> Path:
    """With `~` expanded. `Path.expanduser` raises on a name such as `~notes.md`."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def decode(data: bytes, source: str) -> str:
    """UTF-8 bytes as text, with every kind of line ending made a newline."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}:{line}: this is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{source}: this is binary or UTF-16, not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_at_most(file: BinaryIO, max_bytes: int) -> bytes | None:
    """All that is left, or None if that is too much. `read(n)` would set n bytes aside at once."""
    data = io.BytesIO()
    while data.tell() <= max_bytes and (chunk := file.read(_CHUNK_BYTES)):
        data.write(chunk)
    return data.getvalue() if data.tell() <= max_bytes else None


def read_bytes(path: Path, max_bytes: int = limits.FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > max_bytes
            data = None if too_large else read_at_most(file, max_bytes)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if data is None:
        raise LimitError(f"{path} is over the limit of {max_bytes:,} bytes. Split it.")
    return data


def read_text(path: Path, max_bytes: int = limits.FILE_BYTES) -> str:
    return decode(read_bytes(path, max_bytes), str(path))


def read_lines(path: Path, newline: str | None = None) -> Iterator[str]:
    """As `read_text`, but streamed and with no limit. `newline` is as for `open`."""
    try:
        with path.open(encoding="utf-8", errors="surrogateescape", newline=newline) as file:
            for number, line in enumerate(file, 1):
                if re.search("[\0\udc80-\udcff]", line):
                    raise InputError(f"{path}:{number}: this is not UTF-8 text. Save it as UTF-8.")
                yield line.removeprefix("\ufeff")  # files that were joined have one each
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def office_file(data: bytes, source: str) -> io.BytesIO:
    """A Word, PowerPoint or Excel file, once it is known to be safe to unzip."""
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            f"{source}: this is encrypted, or in an old Office format. "
            "Save it anew without a password."
        )
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise LimitError(
                f"{source}: unpacked, this is over the limit of {limits.UNPACKED_BYTES:,} bytes. "
                "Split it."
            )
    return io.BytesIO(data)


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, or leave it as it was."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Free some space or choose another place."
        ) from None
