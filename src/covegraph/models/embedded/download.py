"""Getting a Hub model onto the disk, ready to run. This runs in a worker process."""

import json
import re
import sys
from pathlib import Path

from filelock import FileLock
from huggingface_hub import hf_hub_download, list_repo_files
from huggingface_hub.errors import (
    HFValidationError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)

from covegraph.errors import ModelSetupError
from covegraph.files import write_text
from covegraph.models.embedded.convert import check_convertible, convert
from covegraph.models.embedded.manifest import MANIFEST, VERSION, downloaded
from covegraph.models.embedded.nli.fetch import fetch_classifier

_NEEDED = re.compile(r"tokenizer(_config)?\.json|chat_template\.jinja|model[^/]*\.safetensors")


def download(kind: str, name: str, folder: Path) -> None:
    """Fetch a `language` model or a `classifier`. The manifest, written last, marks it done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not downloaded(folder):
                print(
                    f"Getting {name}. This happens once; it is kept in {folder}.", file=sys.stderr
                )
                path = (_fetch_language if kind == "language" else fetch_classifier)(name, folder)
                manifest = {"version": VERSION, "file": str(path.relative_to(folder))}
                write_text(folder / MANIFEST, json.dumps(manifest))
    except (RepositoryNotFoundError, RemoteEntryNotFoundError, HFValidationError):
        raise ModelSetupError(
            "there is no such file, and no such model on the Hugging Face Hub. "
            "Check the name; for a gated model, set HF_TOKEN."
        ) from None


def _fetch_language(name: str, folder: Path) -> Path:
    """`owner/repo` or `owner/repo/file.gguf`."""
    repo, named = "/".join(name.split("/")[:2]), "/".join(name.split("/")[2:])
    if named:
        return _fetch_gguf(repo, named, folder)
    files = list_repo_files(repo)
    if ggufs := [file for file in files if file.endswith(".gguf") and "mmproj" not in file]:
        return _fetch_gguf(repo, min(ggufs, key=_preference), folder)
    if not {"config.json", "tokenizer.json"} <= set(files) or "safetensors" not in str(files):
        raise ModelSetupError("it has neither GGUF nor safetensors files. Name a GGUF version.")
    config = Path(hf_hub_download(repo, "config.json"))
    check_convertible(json.loads(config.read_bytes()))
    for file in filter(_NEEDED.fullmatch, files):
        hf_hub_download(repo, file)
    partial = folder / "model.partial"
    try:
        convert(config.parent, partial)
        return partial.replace(folder / "model.gguf")
    finally:
        partial.unlink(missing_ok=True)


def _fetch_gguf(repo: str, file: str, folder: Path) -> Path:
    parts = [file]
    if split := re.fullmatch(r"(.*)-\d{5}-of-(\d{5})\.gguf", file):
        parts = [f"{split[1]}-{n + 1:05}-of-{split[2]}.gguf" for n in range(int(split[2]))]
    for part in parts:
        hf_hub_download(repo, part, local_dir=folder)
    return folder / parts[0]


def _preference(file: str) -> tuple[bool, bool, str]:
    return "q8_0" not in file.lower(), "q4_k_m" not in file.lower(), file
