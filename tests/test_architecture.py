"""Imports point one way, and name only what pyproject.toml declares."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
# A part imports only itself and the rows above its own. docs/architecture.md has the same rows.
LAYERS = [
    ["errors", "limits", "results"],
    ["files", "runs.trace"],
    ["text", "models", "rows"],
    ["evidence"],
    ["spec"],
    ["extend", "runs"],
    ["nodes", "evals", "agents"],
    ["viewer", "testing", "serve"],
    ["cli"],
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}
MODULES = {
    ".".join(path.relative_to(base).with_suffix("").parts): path
    for base, pattern in [(ROOT / "src/covegraph", "**/*.py"), (ROOT, "nodes/*.py")]
    for path in base.glob(pattern)
}


def imports(path):
    """Every absolute import, also those inside functions."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def part_of(module):
    return max((part for part in HEIGHT if f"{module}.".startswith(f"{part}.")), key=len)


def crossings():
    for module, path in MODULES.items():
        inner = [n.removeprefix("covegraph.") for n in imports(path) if n.startswith("covegraph.")]
        if module != "__init__":
            yield from (
                (module, part_of(name)) for name in inner if part_of(name) != part_of(module)
            )


def test_imports_point_one_way():
    assert [(a, b) for a, b in crossings() if HEIGHT[b] >= HEIGHT[part_of(a)]] == []


def test_built_in_nodes_use_the_engine_as_a_users_nodes_do():
    assert [(a, b) for a, b in crossings() if b == "nodes"] == []
    assert [(a, b) for a, b in crossings() if part_of(a) == "nodes" and b == "spec"] == []


def test_the_docs_list_the_same_layers():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| \d \| (.*?) \|", page, re.MULTILINE)

    assert [re.findall(r"`(.*?)`", row) for row in rows] == LAYERS


def test_the_dependencies_are_what_is_imported():
    def names(requirements):
        return {re.sub("[_.]", "-", re.match(r"[\w.-]+", each)[0].lower()) for each in requirements}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = names(each for extra in project["optional-dependencies"].values() for each in extra)
    tops = {name.partition(".")[0] for path in MODULES.values() for name in imports(path)}
    installed = packages_distributions() | {"langgraph": ["langgraph"]}  # several share that name
    outside = tops - sys.stdlib_module_names - {"covegraph"}

    assert names(installed.get(top, [top])[0] for top in outside) - extras == names(
        project["dependencies"]
    )
