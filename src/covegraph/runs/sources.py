"""The YAML and the templates of a graph, as a trace keeps them."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import yaml

from covegraph import files
from covegraph.errors import InputError
from covegraph.spec.graph_file import Entry
from covegraph.spec.pack import Pack

_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?\S*")  # where an address may hold a key


def node_sources(entries: list[Entry]) -> dict[str, str]:
    """Each node's own keys by its dotted path, after `extends` and the settings are applied."""
    sources = {}
    for entry in entries:
        own = {key: _plain(value) for key, value in entry.table.items() if key != "nodes"}
        written = {entry.name: own}
        sources[entry.path] = yaml.dump(
            written, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=10_000
        )
        sources |= node_sources(entry.children)
    return sources


@lru_cache(maxsize=16)  # an eval records many runs of one pack
def template_sources(pack: Pack) -> dict[str, str]:
    sources = {}
    for name in sorted(pack.used()):
        with suppress(InputError):  # a loaded graph runs on without its files
            sources[name] = files.read_text(pack.files[name])
    return sources


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return _URL_SECRETS.sub("", value) if isinstance(value, str) and "://" in value else value
