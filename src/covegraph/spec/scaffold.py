"""Copies a graph, and the part of a pack that it uses, into files that are ready to edit."""

import json
import os
from pathlib import Path
from typing import Any

import yaml

from covegraph.files import read_text
from covegraph.spec.checking import Checked
from covegraph.spec.locate import builtin_packs
from covegraph.spec.pack import Pack
from covegraph.spec.registry import parsers
from covegraph.spec.schema import graph_schema
from covegraph.spec.template import Template

SCHEMA = "graph.schema.json"


def scaffold(checked: Checked, folder: Path) -> dict[str, str]:
    """The text of each file of a variant that will live in `folder`."""
    [pack] = checked.packs.values()
    table = checked.graph.table
    graph = {"description": checked.graph.description, "task": "."}
    graph |= {key: table[key] for key in ("settings", "nodes", "output") if key in table}
    manifest = {"description": pack.description, "extends": _reference(pack, folder)}
    examples = {
        name.removesuffix(".j2"): _examples(template)
        for name, template in pack.templates.items()
        if template.examples
    }
    return {
        "graph.yaml": f"# yaml-language-server: $schema={SCHEMA}\n{_dump(graph, None)}",
        "pack.yaml": "# Whatever you delete from this folder comes from the pack named here.\n"
        + _dump(manifest, False),
        "examples.yaml": "# Few-shot examples by template: its variables, and the ideal reply.\n"
        + _dump(examples, False),
        **{name: read_text(pack.files[name]) for name in sorted(pack.used())},
        SCHEMA: json.dumps(graph_schema(), indent=1) + "\n",
    }


def _reference(pack: Pack, folder: Path) -> str:
    if builtin_packs().get(pack.name) == pack.folder:
        return pack.name
    return Path(os.path.relpath(pack.folder, folder)).as_posix()


def _examples(template: Template) -> list[dict[str, Any]]:
    needed = {*template.uses.variables, *parsers()[template.parser or "text"].reads}
    return [
        {key: value for key, value in example.items() if key in needed}
        | {"reply": example["reply"].strip()}
        for example in template.examples
    ]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        style = "|" if "\n" in text else '"' if "'" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_multi_representer(dict, _Dumper.represent_dict)


def _dump(value: Any, flow: bool | None) -> str:
    return yaml.dump(
        value,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=flow,
        width=1000,
    )
