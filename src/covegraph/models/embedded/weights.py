"""Finding a local model's file, and telling one file from another."""

import asyncio
import hashlib
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from covegraph.errors import ModelSetupError
from covegraph.files import user_path
from covegraph.models.cache import cache_folder
from covegraph.models.embedded.manifest import downloaded
from covegraph.models.embedded.nli.gpu import gpu_providers
from covegraph.models.embedded.worker import Worker

Kind = Literal["language", "classifier"]


async def locate(name: str) -> Path:
    """The file of that name, or else the Hub model, which is downloaded the first time."""
    path = await asyncio.to_thread(user_path(name).absolute)
    if path.is_file():
        return path
    looks_like_hub = name[0].isalnum() and name.count("/") >= 1 + name.endswith(".gguf")
    if not looks_like_hub:
        raise ModelSetupError("there is no such file. Name a GGUF file, or a Hub OWNER/REPO.")
    return await fetched("language", name)


async def fetched(kind: Kind, name: str) -> Path:
    """The model's file in the cache, where a worker puts it the first time."""
    folder = folder_of(kind, name)
    if not downloaded(folder):
        arguments = {"kind": kind, "name": name, "folder": str(folder)}
        worker = await asyncio.to_thread(Worker, "download", **arguments)
        try:
            await worker.result()
        finally:
            worker.stop()
    return downloaded(folder) or folder


def folder_of(kind: Kind, name: str) -> Path:
    key = name
    if kind == "classifier" and (source := user_path(name)).is_dir():  # which may be trained anew
        files = sorted((str(f.resolve()), f.stat().st_mtime_ns) for f in source.rglob("*"))
        key = f"{source.resolve().name}-{hashlib.sha256(str(files).encode()).hexdigest()[:16]}"
    if kind == "classifier" and gpu_providers():  # for which it is converted otherwise
        key += "-gpu"
    shelf = "models" if kind == "language" else "classifiers"
    return cache_folder() / shelf / quote(key.replace("/", "--"), safe="")


def fingerprint(path: Path) -> str:
    """A hash of samples from all through the file, since reading gigabytes would take seconds."""
    try:
        size = path.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise ModelSetupError("this is not a GGUF file. Name one, or a Hub OWNER/REPO.")
            for part in range(256):
                file.seek(size * part // 256)
                digest.update(file.read(4096))
    except OSError as error:
        raise ModelSetupError(f"cannot read {path}: {error.strerror}.") from None
    return digest.hexdigest()[:24]
