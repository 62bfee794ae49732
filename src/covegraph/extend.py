"""Everything needed to add a node kind, a parser or a tool. The built-in ones use nothing else."""

from covegraph.models import Reply
from covegraph.runtime.step import CallError, CallReply, Step
from covegraph.runtime.tools import ask_tool
from covegraph.spec.flow import Flow
from covegraph.spec.lineage import Lineage
from covegraph.spec.node import Expression, Fanout, Node, TemplateName
from covegraph.spec.registry import (
    Parser,
    Unreadable,
    evidence_tool,
    node_kind,
    parser,
    parsers,
    tools,
)

__all__ = [
    "CallError",
    "CallReply",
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
    "ask_tool",
    "evidence_tool",
    "node_kind",
    "parser",
    "parsers",
    "tools",
]
