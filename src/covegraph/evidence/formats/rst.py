"""reStructuredText."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree

from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Block, Heading, Passage, pieces, under_headings
from covegraph.files import decode
from covegraph.text.words import one_line

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,  # a document must not bring in other files, or URLs
    "raw_enabled": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "report_level": 5,
    "halt_level": 5,
}
_SPHINX_ROLE = re.compile(r":[\w:-]+:`[~!]?([^`<]*?)\s*(?:<[^`]*>)?`")
_SPHINX_DIRECTIVE = re.compile(r"^\.\. ([\w:-]+)::")


def blocks(data: bytes) -> Iterator[Block]:
    document = publish_doctree(decode(data, ""), settings_overrides=_SETTINGS)
    return _blocks(document, 0)


def _blocks(parent: Any, depth: int) -> Iterator[Block]:
    for node in parent.children:
        if isinstance(node, nodes.title | nodes.term | nodes.field_name):
            yield Heading(_place(node), _text(node), depth)
        elif isinstance(node, nodes.section):
            yield from _blocks(node, depth + 1)
        elif isinstance(node, nodes.tgroup):
            yield from table_passages(map(_row, node.findall(nodes.row)))
        elif isinstance(node, nodes.system_message):
            # A directive that only Sphinx knows is an error here, which quotes its text.
            for quoted in node.findall(nodes.literal_block):
                text = _SPHINX_DIRECTIVE.sub(r"\1", _text(quoted))
                yield from (Passage(f":{node.get('line', 1)}", piece) for piece in pieces(text))
        elif isinstance(node, nodes.Invisible):
            continue
        elif isinstance(node, nodes.TextElement):
            yield from (Passage(_place(node), piece) for piece in pieces(_text(node)))
        else:
            yield from under_headings(_blocks(node, depth))


def _row(row: Any) -> Row:
    cells = [_text(cell) for cell in row.children for _ in range(1 + cell.get("morecols", 0))]
    return Row(_place(row), cells, isinstance(row.parent, nodes.thead))


def _text(node: Any) -> str:
    return _SPHINX_ROLE.sub(r"\1", one_line(node.astext()))


def _place(node: Any) -> str:
    own = (each.line for each in node.findall(nodes.TextElement))
    return f":{next(filter(None, own), node.parent.line or 1)}"
