"""Verified answers in LangGraph and LangChain apps: as a node, as middleware or as a tool."""

from typing import TYPE_CHECKING, Any

from covegraph.agents.chat import ChatCove
from covegraph.agents.node import verify_node
from covegraph.agents.outage import VerifierOutage
from covegraph.agents.tool import verify_tool

if TYPE_CHECKING:
    from covegraph.agents.middleware import CoveMiddleware as CoveMiddleware

__all__ = ["ChatCove", "CoveMiddleware", "VerifierOutage", "verify_node", "verify_tool"]


def __getattr__(name: str) -> Any:
    # Only the middleware needs the `langchain` package, which is an extra.
    if name != "CoveMiddleware":
        raise AttributeError(f"module 'covegraph.agents' has no attribute '{name}'")
    from covegraph.agents.middleware import CoveMiddleware

    return CoveMiddleware
