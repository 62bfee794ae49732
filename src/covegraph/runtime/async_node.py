"""Nodes are async. This lets `invoke` run them too, as widely and with no thread of its own."""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Coroutine
from functools import wraps
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langgraph.checkpoint.base import BaseCheckpointSaver

from covegraph.models.loop import run_sync


class AsyncNode(Runnable[Any, Any]):
    """An async function of a state and a config, as a LangGraph node."""

    def __init__(self, function: Callable[[Any, RunnableConfig], Coroutine[Any, Any, Any]]) -> None:
        self.function = function

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return await self.function(input, config or ensure_config())

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        config = ensure_config(config)
        config["configurable"] = {
            key: _awaitable(value) if isinstance(value, BaseCheckpointSaver) else value
            for key, value in config["configurable"].items()
        }
        return run_sync(self.function(input, config))


def _awaitable(saver: BaseCheckpointSaver[Any]) -> BaseCheckpointSaver[Any]:
    """A checkpointer that was given to `invoke` may have no async methods."""
    twin = copy.copy(saver)
    for name in "get_tuple", "put", "put_writes":
        setattr(twin, f"a{name}", _in_thread(getattr(saver, name)))
    return twin


def _in_thread(method: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    @wraps(method)  # LangGraph reads the signature
    async def call(*args: Any, **kwargs: Any) -> Any:
        return await asyncio.to_thread(method, *args, **kwargs)

    return call
