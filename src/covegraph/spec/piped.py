"""Lets a graph keep its step limit in `batch` and in pipes, and its result display itself."""

from typing import Any

from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT, RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from yaml.representer import Representer, SafeRepresenter

from covegraph.results import ShownResult

# Unlike JSON, PyYAML does not take a subclass for a dict.
SafeRepresenter.add_representer(ShownResult, SafeRepresenter.represent_dict)
Representer.add_representer(ShownResult, Representer.represent_dict)


class CoveGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """LangChain passes its default of 25 steps as if the caller had chosen it.

    Loops here are bounded on load, so that default could only stop a sound run.
    """

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, _without_default(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, _without_default(config), **options)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return _shown(super().invoke(input, config, **options))

    async def ainvoke(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        return _shown(await super().ainvoke(input, config, **options))


def _shown(output: Any) -> Any:
    is_result = isinstance(output, dict) and "answer" in output and "__interrupt__" not in output
    return ShownResult(output) if is_result else output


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
