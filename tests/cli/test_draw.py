from importlib.resources import files
from itertools import combinations
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from covegraph import viewer
from covegraph.cli import main
from covegraph.runs.trace import Outline

GRAPHS = sorted(f.name[:-5] for f in files("covegraph.graphs").iterdir() if f.name[-5:] == ".yaml")


def draw(*arguments):
    return CliRunner().invoke(main, ["draw", *map(str, arguments)], catch_exceptions=False)


def boxes(element, x=0.0, y=0.0):
    """Each node's path and (left, top, right, bottom) in an SVG."""
    if move := element.get("transform"):
        right, down = map(float, move.removeprefix("translate(")[:-1].split())
        x, y = x + right, y + down
    if path := element.get("data-node"):
        yield path, (x, y, x + float(element[0].get("width")), y + float(element[0].get("height")))
    for child in element:
        yield from boxes(child, x, y)


def inside(a, b):
    return a[0] >= b[0] and a[1] >= b[1] and a[2] <= b[2] and a[3] <= b[3]


def assert_tidy(svg):
    root = ElementTree.fromstring(svg)
    found, canvas = list(boxes(root)), [float(n) for n in root.get("viewBox").split()]
    assert found and all(inside(box, canvas) for _, box in found)
    for (first, a), (second, b) in combinations(found, 2):
        apart = a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        assert inside(b, a) if second.startswith(f"{first}.") else apart, (first, second)


@pytest.mark.parametrize("graph", GRAPHS)
def test_maps_enclose_their_nodes_and_nothing_else_overlaps(graph):
    assert_tidy(draw(graph, "--format", "svg").stdout)


def test_loops_branches_and_long_graphs_are_laid_out():
    nodes = [
        Outline(name=f"n{n}", kind="set", next=[f"n{n}", "n0", f"n{n + 1}"]) for n in range(25)
    ]
    assert_tidy(viewer.svg([*nodes, Outline(name="n25", kind="set", next=[""])]))


def test_a_loop_leaves_the_nodes_in_their_listed_order():
    routes = {"a": ["b", "d"], "b": ["c"], "c": ["d"], "d": ["b", ""]}
    svg = viewer.svg([Outline(name=name, kind="set", next=to) for name, to in routes.items()])
    found = dict(boxes(ElementTree.fromstring(svg)))
    assert sorted(found, key=found.get) == list(routes)


def test_mermaid_shows_maps_as_subgraphs_and_marks_the_blind_one():
    reply = Outline(name="end", kind="generate", next=[""])
    blind = Outline(name="ask", kind="map", next=["ask", ""], blind=True, sees=["q"], nodes=[reply])
    assert viewer.mermaid([blind]).splitlines() == [
        "flowchart LR",
        '  first(["start"])',
        '  last(["end"])',
        '  subgraph n1["ask · blind: sees q"]',
        "    direction LR",
        '    n2["end · generate"]',
        "  end",
        "  style n1 stroke:#6741d9,stroke-width:2px,stroke-dasharray:6 4",
        "  first --> n1",
        "  n1 --> n1",
        "  n1 --> last",
    ]


def test_a_users_variant_is_drawn_in_the_format_that_the_file_name_asks_for(tmp_path):
    mine = tmp_path / "mine.yaml"
    mine.write_text("extends: factored\nnodes:\n  extra: {kind: set, value: final}\n")
    assert "extra · set" in draw(mine).stdout
    draw(mine, "--out", tmp_path / "mine.svg")
    svg = ElementTree.parse(tmp_path / "mine.svg").getroot()
    assert "extra" in dict(boxes(svg))
    assert svg.find(".//*[@class='node map blind']").get("data-node") == "checked.answers"


def test_an_unknown_graph_gets_a_suggestion():
    result = draw("factorde")
    assert result.exit_code == 2 and "Did you mean 'factored'?" in result.stderr
