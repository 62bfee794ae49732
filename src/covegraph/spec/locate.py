"""Finds a graph or pack from a built-in name or a path."""

from importlib import import_module
from pathlib import Path

from covegraph.errors import InputError, suggest
from covegraph.files import user_path


def _folder(package: str) -> Path:
    return Path(import_module(f"covegraph.{package}").__path__[0])


def builtin_graphs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder("graphs").glob("*.yaml"))}


def builtin_packs() -> dict[str, Path]:
    manifests = sorted(_folder("templates").glob("*/pack.yaml"))
    return {manifest.parent.name: manifest.parent for manifest in manifests}


def find_graph(name: str | Path, beside: Path = Path()) -> Path:
    builtins = builtin_graphs()
    if isinstance(name, str) and name in builtins:
        return builtins[name]
    path = beside / user_path(name)
    for candidate in path, Path(f"{path}.yaml"), path / "graph.yaml":
        if candidate.suffix.lower() in (".yaml", ".yml") and candidate.is_file():
            return candidate
    raise InputError(f"'{name}' is no built-in graph or YAML file. {suggest(str(name), builtins)}")


def find_pack(name: str | Path, beside: Path = Path()) -> Path:
    builtins = builtin_packs()
    if isinstance(name, str) and name in builtins:
        return builtins[name]
    path = beside / user_path(name)
    if (path / "pack.yaml").is_file() or any(path.glob("*.j2")):
        return path
    raise InputError(
        f"'{name}' is no built-in pack, nor a folder of templates. {suggest(str(name), builtins)}"
    )
