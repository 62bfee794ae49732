"""A graph's outline as Mermaid or SVG. Neither needs a network or a system program."""

from dataclasses import dataclass
from html import escape
from itertools import count, pairwise

import graphlay

from covegraph.runs.trace import Outline
from covegraph.viewer.route import END, START, Edge, edge_id, edges

# The page restyles these by class; as attributes, they serve any other SVG reader.
INK, MUTED, LINE, BLIND = "#1d2129", "#5d6573", "#9aa1ad", "#6741d9"
FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
NAME_CHAR, NOTE_CHAR = 7.9, 6.7  # the width of a character at 13px and at 11px
HEADER, PADDING = 46, 12
FIGURES_WIDTH, FIGURES_HEIGHT = 124, 16  # room for a node's calls and time in a run
WIDEST, WIDEST_IN_MAP = 1450, 620  # a longer row of nodes would be too small to read
GAP = 22
SPACING = {"layer_gap": GAP, "node_gap": GAP, "dummy_gap": 18, "stub": 10, "port_gap": 12}


@dataclass(frozen=True)
class Shape:
    """SVG markup whose top left corner is at the origin."""

    width: float
    height: float
    markup: str


def mermaid(nodes: list[Outline]) -> str:
    """A flowchart in which maps are subgraphs, and blind ones have a dashed border."""
    numbers = count(1)

    def level(nodes: list[Outline], ends: dict[str, str]) -> list[str]:
        ids = {node.name: f"n{next(numbers)}" for node in nodes} | ends
        lines = []
        for node in nodes:
            own, label = ids[node.name], escape(f"{node.name} · {_note(node)}")
            if not node.nodes:
                lines.append(f'{own}["{label}"]')
                continue
            inner = ["direction LR", *level(node.nodes, {})]
            lines += [f'subgraph {own}["{label}"]', *(f"  {line}" for line in inner), "end"]
            if node.blind:
                lines.append(f"style {own} stroke:{BLIND},stroke-width:2px,stroke-dasharray:6 4")
        return lines + [f"{ids[a]} --> {ids[b]}" for a, b in edges(nodes) if {a, b} <= ids.keys()]

    lines = ['first(["start"])', 'last(["end"])', *level(nodes, {START: "first", END: "last"})]
    return "\n  ".join(["flowchart LR", *lines]) + "\n"


def svg(nodes: list[Outline], *, for_run: bool = False) -> str:
    """A drawing in which maps are boxes around their sub-graphs, dashed if blind."""
    graph = _level(nodes, "", for_run)
    width, height = round(graph.width + 2 * PADDING), round(graph.height + 2 * PADDING)
    label = escape("Graph of " + ", ".join(node.name for node in nodes))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONT}" role="img" aria-label="{label}">\n'
        f'<rect class="paper" width="{width}" height="{height}" rx="10" fill="#fff"/>\n'
        f"{_at(PADDING, PADDING, graph.markup)}\n</svg>\n"
    )


def _note(node: Outline) -> str:
    if node.blind:
        return f"blind: sees {', '.join(node.sees) or 'nothing'}" + ", optional" * node.optional
    return node.kind + ", optional" * node.optional


def _level(nodes: list[Outline], prefix: str, for_run: bool) -> Shape:
    """Lay out siblings. A map is laid out first, and then placed like any other node."""
    dot = Shape(8, 8, f'<circle class="dot" cx="4" cy="4" r="4" fill="{LINE}"/>')
    shapes = {node.name: _node(node, prefix + node.name, for_run) for node in nodes}
    if not prefix or len(nodes) > 1 or nodes[0].next != [END]:
        shapes = {START: dot, **shapes, END: dot}
    links = [edge for edge in edges(nodes) if set(edge) <= shapes.keys()]
    if links == list(pairwise(shapes)):
        return _chain(shapes, prefix)
    return _network(shapes, links, prefix)


def _chain(shapes: dict[str, Shape], prefix: str) -> Shape:
    """Nodes that simply follow each other wrap like words, so that a long graph stays legible."""
    widest = WIDEST_IN_MAP if prefix else WIDEST
    rows: list[list[str]] = [[]]
    for name, shape in shapes.items():
        taken = sum(shapes[other].width + GAP for other in rows[-1])
        if taken + shape.width > widest and name != END and rows[-1] not in ([], [START]):
            rows.append([])
        rows[-1].append(name)

    centres: dict[str, complex] = {}
    gaps: dict[str, float] = {}  # for the last node of each row, the height of the way back
    top = right = 0.0
    for row in rows:
        left, height = 0.0, max(shapes[name].height for name in row)
        for name in row:
            centres[name] = complex(left + shapes[name].width / 2, top + height / 2)
            left += shapes[name].width + GAP
        gaps[row[-1]] = top + height + GAP / 2
        top, right = top + height + GAP + 4, max(right, left - GAP)

    parts = []
    for a, b in pairwise(shapes):
        start, end = centres[a], centres[b]
        line = [start + shapes[a].width / 2, end - shapes[b].width / 2]
        if a in gaps:
            turns = [complex(point.real, gaps[a]) for point in (start, end)]
            line = [start + shapes[a].height * 0.5j, *turns, end - shapes[b].height * 0.5j]
        parts.append(_arrow(edge_id(prefix, a, b), line))
    parts += [_centred(centres[name], shape) for name, shape in shapes.items()]
    return Shape(right, top - GAP - 4, "\n".join(parts))


def _network(shapes: dict[str, Shape], links: list[Edge], prefix: str) -> Shape:
    graph = graphlay.Graph()
    for name, shape in shapes.items():
        outline = "ellipse" if name in (START, END) else "box"
        graph.node(name, width=shape.width, height=shape.height, shape=outline)
    # Loops are laid out forwards and drawn backwards, so that nodes keep their listed order.
    place = {name: index for index, name in enumerate(shapes)}
    steps = [-1 if place[a] > place[b] else 1 for a, b in links]
    for link, step in zip(links, steps, strict=True):
        graph.edge(*link[::step])
    layout = graphlay.layout(graph, options={"spacing": SPACING})
    if layout.bounds["max"]["x"] - layout.bounds["min"]["x"] > WIDEST:
        layout = graphlay.layout(graph, options={"spacing": SPACING, "direction": "topbottom"})

    parts = [
        _arrow(edge_id(prefix, *link), [complex(p["x"], p["y"]) for p in line["points"][::step]])
        for link, step, line in zip(links, steps, layout.edges, strict=True)
    ]
    parts += [_centred(complex(*at), shapes[name]) for name, at in layout.positions().items()]
    low, high = layout.bounds["min"], layout.bounds["max"]
    markup = _at(-low["x"], -low["y"], "\n".join(parts))
    return Shape(high["x"] - low["x"], high["y"] - low["y"], markup)


def _node(node: Outline, path: str, for_run: bool) -> Shape:
    note = _note(node)
    width = 2 * PADDING + max(len(node.name) * NAME_CHAR, len(note) * NOTE_CHAR)
    height: float = HEADER
    figures = ""
    if for_run:
        width, height = max(width, FIGURES_WIDTH), height + FIGURES_HEIGHT
        figures = f'<text class="figures" x="{PADDING}" y="52" font-size="11"/>'
    role, paint, inside = "step", f'fill="#fff" stroke="{LINE}"', ""
    if node.nodes:
        inner = _level(node.nodes, f"{path}.", for_run)
        room_for_count = (len(node.name) + 14) * NAME_CHAR
        width = max(width, 2 * PADDING + max(inner.width, room_for_count))
        inside = _at((width - inner.width) / 2, height + PADDING / 2, inner.markup)
        height += inner.height + 1.5 * PADDING
        role, paint = "map", f'fill="#f6f7f9" stroke="{LINE}"'
    if node.blind:
        role, paint = f"{role} blind", f'fill="#f3f0ff" stroke="{BLIND}" stroke-dasharray="6 4"'
    markup = (
        f'<g class="node {role}" data-node="{escape(path)}">'
        f'<rect width="{width:g}" height="{height:g}" rx="9" {paint}/>'
        f'<text class="name" x="{PADDING}" y="20" font-size="13" font-weight="600" fill="{INK}">'
        f"{escape(node.name)}</text>"
        f'<text class="note" x="{PADDING}" y="36" font-size="11" '
        f'fill="{BLIND if node.blind else MUTED}">{escape(note)}</text>'
        f'<text class="count" x="{width - 8:g}" y="{20 if node.nodes else -4}" font-size="11" '
        f'text-anchor="end"/>{figures}</g>{inside}'
    )
    return Shape(width, height, markup)


def _arrow(name: str, points: list[complex]) -> str:
    before, tip = points[-2:]
    heading = (tip - before) / (abs(tip - before) or 1)
    corners = [tip + heading * corner for corner in (0, -7 + 3.5j, -7 - 3.5j)]
    line, head = (" ".join(f"{p.real:g},{p.imag:g}" for p in each) for each in (points, corners))
    return (
        f'<g class="edge" data-edge="{escape(name)}">'
        f'<polyline points="{line}" fill="none" stroke="{LINE}" stroke-linejoin="round"/>'
        f'<polygon points="{head}" fill="{LINE}"/></g>'
    )


def _centred(centre: complex, shape: Shape) -> str:
    return _at(centre.real - shape.width / 2, centre.imag - shape.height / 2, shape.markup)


def _at(x: float, y: float, markup: str) -> str:
    return f'<g transform="translate({x:g} {y:g})">{markup}</g>'
