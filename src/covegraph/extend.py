"""Everything needed to add a node kind or a parser. The built-in ones use nothing else."""

from covegraph.models import Reply
from covegraph.spec.flow import Flow
from covegraph.spec.lineage import Lineage
from covegraph.spec.node import Expression, Fanout, Node, TemplateName
from covegraph.spec.registry import Parser, Unreadable, node_kind, parser, parsers
from covegraph.spec.step import Step

__all__ = [
    "Expression",
    "Fanout",
    "Flow",
    "Lineage",
    "Node",
    "Parser",
    "Reply",
    "Step",
    "TemplateName",
    "Unreadable",
    "node_kind",
    "parser",
    "parsers",
]
