"""Tells whether a graph's answer to an opening of the draft opens its answer to the whole."""

import re

from covegraph.errors import CoveError
from covegraph.spec.checking import Checked
from covegraph.spec.node import Fanout
from covegraph.spec.sandbox import evaluate

_NAME = re.compile(r"[\w.]+")


def streamable_tasks(checked: Checked) -> frozenset[str]:
    return frozenset(name for name, pack in checked.packs.items() if _streams(checked, pack.unit))


def _streams(checked: Checked, unit: str) -> bool:
    graph, growing = checked.graph, {"draft"}
    if unit != "sentences" or not (graph.output and _NAME.fullmatch(graph.output.answer)):
        return False
    for position, entry in enumerate(graph.entries):
        node = entry.node
        assert node
        if node.next or (entry.path == "draft" and position):
            return False
        if checked.reads[entry.path] & growing:
            growing.add(entry.name)
        try:
            is_on = node.when is None or evaluate(node.when, {"settings": graph.settings})
        except CoveError:  # it depends on more than the settings
            return False
        if entry.path == "draft" or not is_on:
            continue
        in_branches = {name for child in entry.children for name in checked.reads[child.path]}
        if not node.streams() or (isinstance(node, Fanout) and in_branches & growing):
            return False
    return True
