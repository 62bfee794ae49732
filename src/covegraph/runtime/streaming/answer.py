"""A graph's own answer, for `stream(..., stream_mode="messages")`."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig

from covegraph.runtime.streaming.ahead import AHEAD, Ahead
from covegraph.runtime.streaming.chunks import Chunks
from covegraph.runtime.streaming.release import Release

_KEY = "cove_answer"


class AnswerStream:
    """Made for one run of one graph, and reached through its config."""

    def __init__(self, owner: object) -> None:
        self._owner, self._ahead = owner, Ahead()
        self._release: Release | None = None
        self._chunks: Chunks | None = None

    def added_to(self, config: RunnableConfig | None) -> RunnableConfig:
        config = config or {}
        given = config.get("configurable", {})
        return config | {"configurable": given | {_KEY: self, AHEAD: self._ahead}}

    @staticmethod
    def of(config: RunnableConfig, owner: object) -> "AnswerStream | None":
        """A graph that runs inside another inherits its config, but not its stream."""
        stream: AnswerStream | None = config.get("configurable", {}).get(_KEY)
        return stream if stream and stream._owner is owner else None

    @property
    def hear(self) -> Callable[[str], None] | None:
        return self._release.hear if self._release else None

    def begin(self, preview: Callable[[str], Awaitable[str]], config: RunnableConfig) -> None:
        send, loop = self._chunks_for(config).send, asyncio.get_running_loop()
        self._release = Release(lambda opening, _: preview(opening), send, self._ahead, loop)

    async def finish(self, answer: str, config: RunnableConfig) -> None:
        if self._release:
            self._release.close()
        await self._chunks_for(config).finish(AIMessage(answer))

    def close(self) -> None:
        if self._release:
            self._release.close()
        if self._chunks:
            self._chunks.cancel()

    def _chunks_for(self, config: RunnableConfig) -> Chunks:
        self._chunks = self._chunks or Chunks(config, f"cove-{uuid.uuid4()}")
        return self._chunks
