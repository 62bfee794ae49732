"""Lets a graph keep its own step limit in `batch` and in pipes."""

from typing import Any

from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT, RunnableConfig
from langgraph.graph.state import CompiledStateGraph


class CoveGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """LangChain passes its default of 25 steps as if the caller had chosen it.

    Loops here are bounded on load, so that default could only stop a sound run.
    """

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, _without_default(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, _without_default(config), **options)


def pipeable(
    graph: CompiledStateGraph[Any, Any, Any, Any],
) -> CompiledStateGraph[Any, Any, Any, Any]:
    graph.__class__ = CoveGraph  # `compile` takes no class
    return graph


def _without_default(config: RunnableConfig | None) -> RunnableConfig | None:
    if config and config.get("recursion_limit") == DEFAULT_RECURSION_LIMIT:
        config = config.copy()
        del config["recursion_limit"]
    return config
