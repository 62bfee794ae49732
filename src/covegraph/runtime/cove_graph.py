"""Lets a graph keep its step limit in `batch` and in pipes, and its result display itself."""

from collections.abc import Iterator
from contextlib import aclosing, closing, contextmanager
from typing import Any

from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT, RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from yaml.representer import Representer, SafeRepresenter

from covegraph.results import ShownResult
from covegraph.runtime.loaded import origin
from covegraph.runtime.streaming.answer import AnswerStream

# Unlike JSON, PyYAML does not take a subclass for a dict.
SafeRepresenter.add_representer(ShownResult, SafeRepresenter.represent_dict)
Representer.add_representer(ShownResult, Representer.represent_dict)


class CoveGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """LangChain passes its default of 25 steps as if the caller had chosen it.

    Loops here are bounded on load, so that default could only stop a sound run.
    """

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        with self._prepared(config, options) as config:
            yield from super().stream(input, config, **options)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        with self._prepared(config, options) as config:
            async with aclosing(super().astream(input, config, **options)) as events:  # type: ignore[type-var]
                async for event in events:
                    yield event

    @contextmanager
    def _prepared(
        self, config: RunnableConfig | None, options: dict[str, Any]
    ) -> Iterator[RunnableConfig | None]:
        config = _without_default(config)
        if "messages" not in (options.get("stream_mode") or ()):
            yield config
            return
        with closing(AnswerStream(origin(self).level)) as stream:
            yield stream.added_to(config)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return _shown(super().invoke(input, config, **options))

    async def ainvoke(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Any:
        return _shown(await super().ainvoke(input, config, **options))


def _shown(output: Any) -> Any:
    is_result = isinstance(output, dict) and "answer" in output and "__interrupt__" not in output
    return ShownResult(output) if is_result else output


def as_cove_graph(
    graph: CompiledStateGraph[Any, Any, Any, Any],
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """`compile` takes no class. A graph's public attributes are its constructor's arguments."""
    return CoveGraph(**{k: v for k, v in vars(graph).items() if not k.startswith("_")})


def _without_default(config: RunnableConfig | None) -> RunnableConfig | None:
    if config and config.get("recursion_limit") == DEFAULT_RECURSION_LIMIT:
        config = config.copy()
        del config["recursion_limit"]
    return config
