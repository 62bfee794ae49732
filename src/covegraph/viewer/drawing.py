"""A graph's outline as Mermaid or SVG. Neither needs a network or a system program."""

from dataclasses import dataclass
from html import escape
from itertools import count

import graphlay

from covegraph.runs.trace import Outline
from covegraph.viewer.route import END, START, edge_id, edges

# The page restyles these by class; as attributes, they serve any other SVG reader.
INK, MUTED, LINE, BLIND = "#1d2129", "#5d6573", "#9aa1ad", "#6741d9"
FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
NAME_CHAR, NOTE_CHAR = 7.9, 6.7  # the width of a character at 13px and at 11px
HEADER, PADDING = 46, 12
WIDEST = 1450  # a longer row of nodes would be too small to read, so it becomes a column
SPACING = {"layer_gap": 22, "node_gap": 22, "dummy_gap": 18, "stub": 10, "port_gap": 12}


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


def svg(nodes: list[Outline]) -> str:
    """A drawing in which maps are boxes around their sub-graphs, dashed if blind."""
    graph = _level(nodes, "")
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


def _level(nodes: list[Outline], prefix: str) -> Shape:
    """Lay out siblings. A map is laid out first, and then placed like any other node."""
    dot = Shape(8, 8, f'<circle class="dot" cx="4" cy="4" r="4" fill="{LINE}"/>')
    shapes = {node.name: _node(node, prefix + node.name) for node in nodes}
    if not prefix or len(nodes) > 1 or nodes[0].next != [END]:
        shapes = {START: dot, **shapes, END: dot}
    links = [edge for edge in edges(nodes) if set(edge) <= shapes.keys()]

    graph = graphlay.Graph()
    for name, shape in shapes.items():
        outline = "ellipse" if shape is dot else "box"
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
        _arrow(edge_id(prefix, *link), line["points"][::step])
        for link, step, line in zip(links, steps, layout.edges, strict=True)
    ]
    for name, (x, y) in layout.positions().items():
        shape = shapes[name]
        parts.append(_at(x - shape.width / 2, y - shape.height / 2, shape.markup))
    low, high = layout.bounds["min"], layout.bounds["max"]
    markup = _at(-low["x"], -low["y"], "\n".join(parts))
    return Shape(high["x"] - low["x"], high["y"] - low["y"], markup)


def _node(node: Outline, path: str) -> Shape:
    note = _note(node)
    width = 2 * PADDING + max(len(node.name) * NAME_CHAR, len(note) * NOTE_CHAR)
    height: float = HEADER
    role, paint, inside = "step", f'fill="#fff" stroke="{LINE}"', ""
    if node.nodes:
        inner = _level(node.nodes, f"{path}.")
        room_for_count = (len(node.name) + 14) * NAME_CHAR
        width = max(width, 2 * PADDING + max(inner.width, room_for_count))
        height += inner.height + 2 * PADDING
        role, paint = "map", f'fill="#f6f7f9" stroke="{LINE}"'
        inside = _at((width - inner.width) / 2, HEADER + PADDING, inner.markup)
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
        f'text-anchor="end"/></g>{inside}'
    )
    return Shape(width, height, markup)


def _arrow(name: str, points: list[dict[str, float]]) -> str:
    line = " ".join(f"{point['x']:g},{point['y']:g}" for point in points)
    before, tip = (complex(point["x"], point["y"]) for point in points[-2:])
    heading = (tip - before) / (abs(tip - before) or 1)
    corners = [tip + heading * corner for corner in (0, -7 + 3.5j, -7 - 3.5j)]
    head = " ".join(f"{corner.real:g},{corner.imag:g}" for corner in corners)
    return (
        f'<g class="edge" data-edge="{escape(name)}">'
        f'<polyline points="{line}" fill="none" stroke="{LINE}" stroke-linejoin="round"/>'
        f'<polygon points="{head}" fill="{LINE}"/></g>'
    )


def _at(x: float, y: float, markup: str) -> str:
    return f'<g transform="translate({x:g} {y:g})">{markup}</g>'
