"""The graph file that `cove calibrate` writes."""

import os
from pathlib import Path
from typing import Any

import yaml

from covegraph import files
from covegraph.errors import InputError
from covegraph.evals.runner import split_name
from covegraph.spec.locate import builtin_graphs, find_graph

HEADER = "# Written by `cove calibrate`, which may replace it."


def graph_text(parent: str, folder: Path, description: str, **changes: Any) -> str:
    """The YAML of a graph that extends `parent`, for a file in that folder."""
    if parent not in builtin_graphs():
        parent = f"./{Path(os.path.relpath(find_graph(parent), folder)).as_posix()}"
    fields = {"version": 1, "description": description, "extends": parent, **changes}
    return f"{HEADER}\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)}"


def check_replaceable(out: Path, graph: str | None) -> None:
    """Refuses a place where the graph file would be useless or would destroy someone's work."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--graph would not read {out}. End its name in .yaml.")
    if out.exists() and not files.read_text(out).startswith(HEADER):
        raise InputError(f"{out} exists, and calibration did not write it. Give another --out.")
    if out.exists() and graph and find_graph(split_name(graph)[0]).samefile(out):
        raise InputError(f"{out} cannot extend itself. Give another --out.")
