"""Reads a graph and its packs, and refuses them if anything is wrong."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covegraph.errors import InputError, Problem, SpecError
from covegraph.spec.examples import example_problems
from covegraph.spec.graph_checker import GraphChecker
from covegraph.spec.graph_file import Graph, read_graph
from covegraph.spec.locate import find_graph, find_pack
from covegraph.spec.pack import Pack
from covegraph.text.tasks import TASKS


@dataclass(frozen=True)
class Checked:
    graph: Graph
    packs: dict[str, Pack]  # one, or those that `choose_task` picks from
    reads: dict[str, set[str]]  # the variables that each node receives, by dotted path
    needs: set[str]  # of "evidence" and "judge"

    @property
    def retrieves(self) -> bool:
        return any("documents" in names for names in self.reads.values())


def check(
    graph: str | Path,
    task: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Checked:
    """Raises one `SpecError` with every problem. Calls no model, and imports no LangGraph."""
    problems: list[Problem] = []
    try:
        spec = read_graph(find_graph(graph), settings or {}, defaults or {}, problems)
        packs = [Pack(folder, problems) for folder in _pack_folders(spec, task)]
    except SpecError as error:
        raise SpecError([*problems, *error.problems]) from None
    reads: dict[str, set[str]] = defaultdict(set)
    needs: set[str] = set()
    for pack in packs:
        checker = GraphChecker(spec, pack, reads=reads, needs=needs)
        checker.run()
        # A mistake in the graph shows with every pack, and is told once.
        told = {(problem.file, problem.line) for problem in problems} if pack != packs[0] else ()
        problems += [p for p in checker.problems if (p.file, p.line) not in told]
    if problems:
        raise SpecError(problems)
    return Checked(spec, {pack.name: pack for pack in packs}, reads, needs)


def check_pack(task: str | Path) -> Pack:
    """Checks a pack's own templates and examples, apart from any graph."""
    problems: list[Problem] = []
    try:
        pack = Pack(find_pack(task), problems)
    except SpecError as error:
        raise SpecError([*problems, *error.problems]) from None
    for name in pack.own():
        try:
            template = pack.template(name)
        except SpecError as error:
            problems += error.problems
            continue
        if not template.uses.settings:  # only a graph can supply those
            problems += example_problems(template, None, {"settings": {}})
    if problems:
        raise SpecError(problems)
    return pack


def _pack_folders(graph: Graph, task: str | Path | None) -> list[Path]:
    if task is not None:
        return [find_pack(task)]
    if not isinstance(graph.table.get("task"), str):
        return [find_pack(name) for name in TASKS]
    place = graph.table.at("task")
    try:
        return [find_pack(graph.table["task"], Path(place.file).parent)]
    except InputError as error:
        raise SpecError([place.problem(str(error))]) from None
