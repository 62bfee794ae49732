"""Imports point one way, also inside a layer, and name only what pyproject.toml declares."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

from tests.paths import ROOT
from tests.processes import python

# A part imports only itself and the rows above its own. docs/architecture.md has the same rows.
LAYERS = [
    ["errors", "limits", "results"],
    ["files", "runs.trace"],
    ["text", "models", "rows"],
    ["evidence"],
    ["spec"],
    ["runtime"],
    ["extend", "runs", "spec.outline"],
    ["claims"],
    ["nodes", "parsers", "evals", "agents"],
    ["viewer", "testing", "serve"],
    ["cli"],
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}
MODULES = {
    ".".join(path.relative_to(base).with_suffix("").parts).removesuffix(".__init__"): path
    for base, pattern in [(ROOT / "src/covegraph", "**/*.py"), (ROOT, "nodes/*.py")]
    for path in base.glob(pattern)
}
# A node's methods take these, and they hold nodes. Only annotations may name them.
ANNOTATED_ONLY = {("spec.node", "spec.flow"), ("spec.node", "runtime.step")}
# Registries load what is built in, and a result displays itself in a notebook.
LOOKED_UP = {("spec.registry", "nodes"), ("spec.registry", "parsers"), ("results", "viewer")}


def nodes_of(module):
    return ast.walk(ast.parse(MODULES[module].read_bytes()))


def imports(module):
    """Every import, also those inside functions and under TYPE_CHECKING."""
    folder = module if MODULES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in nodes_of(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), f"covegraph.{folder}")
            yield from (f"{base}.{alias.name}" for alias in node.names)


def innermost(name, among):
    return max((each for each in among if f"{name}.".startswith(f"{each}.")), key=len)


def part_of(module):
    return innermost(module, HEIGHT)


def edges():
    return {
        (module, innermost(name.removeprefix("covegraph."), MODULES))
        for module in MODULES.keys() - {"__init__"}
        for name in imports(module)
        if name.startswith("covegraph.")
    } - ANNOTATED_ONLY


def crossings():
    return sorted((a, part_of(b)) for a, b in edges() if part_of(a) != part_of(b))


def test_imports_point_one_way():
    assert [(a, b) for a, b in crossings() if HEIGHT[b] >= HEIGHT[part_of(a)]] == []


def test_no_modules_import_each_other_in_a_ring():
    needs = {module: set() for module in MODULES}
    for module, needed in edges():
        needs[module].add(needed)

    assert set(TopologicalSorter(needs).static_order()) == set(MODULES)  # or it names the ring


def test_what_is_only_annotated_is_not_imported():
    for module, named in ANNOTATED_ONLY:
        loaded = python(f"import sys, covegraph.{module}; print(*sys.modules)").stdout.split()
        assert f"covegraph.{named}" not in loaded


def test_no_other_import_hides_in_a_string():
    found = {
        (module, call.args[0].value.removeprefix("covegraph."))
        for module in MODULES
        for call in nodes_of(module)
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "import_module"
        if isinstance(call.args[0], ast.Constant)
    }

    assert found == LOOKED_UP


def test_built_in_nodes_use_the_engine_as_a_users_nodes_do():
    built_in = "nodes", "parsers", "claims"

    assert [(a, b) for a, b in crossings() if b in ("nodes", "parsers")] == []
    assert [a for a, b in crossings() if part_of(a) in built_in and b in ("spec", "runtime")] == []


def test_each_file_of_nodes_holds_the_kind_that_it_is_named_for():
    for path in ROOT.glob("nodes/[!_]*.py"):
        assert re.findall(r'@node_kind\("(\w+)"\)', path.read_text("utf-8")) == [path.stem]


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    packages = {name for name, path in MODULES.items() if path.stem == "__init__"} - {"__init__"}

    assert {f"covegraph.{name}" for name in packages} <= set(listed["packages"])


def test_no_test_imports_another():
    files = (ROOT / "tests").rglob("*.py")
    importing = re.compile(r"^\s*(from|import) tests\S*[. ](import )?test_", re.MULTILINE)

    assert [path for path in files if importing.search(path.read_text("utf-8"))] == []


def test_the_docs_list_the_same_layers():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| \d+ \| (.*?) \|", page, re.MULTILINE)

    assert [re.findall(r"`(.*?)`", row) for row in rows] == LAYERS


def test_the_dependencies_are_what_is_imported():
    def names(requirements):
        return {re.sub("[_.]", "-", re.match(r"[\w.-]+", each)[0].lower()) for each in requirements}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = names(each for extra in project["optional-dependencies"].values() for each in extra)
    tops = {name.partition(".")[0] for module in MODULES for name in imports(module)}
    installed = packages_distributions() | {"langgraph": ["langgraph"]}  # several share that name
    outside = tops - sys.stdlib_module_names - {"covegraph"}

    assert names(installed.get(top, [top])[0] for top in outside) - extras == names(
        project["dependencies"]
    )
