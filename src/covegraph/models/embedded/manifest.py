"""The file that marks a download as complete."""

import json
from pathlib import Path

MANIFEST = "manifest.json"
VERSION = 1


def downloaded(folder: Path) -> Path | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    path: Path = folder / manifest["file"]
    return path if manifest["version"] == VERSION and path.is_file() else None
