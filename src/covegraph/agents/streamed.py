"""Sends a reply to the host's message stream, each sentence once it has been checked."""

import asyncio
import uuid
from collections.abc import Container, Sequence
from typing import Any, Self

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.constants import TAG_NOSTREAM

from covegraph.agents.early import Early
from covegraph.agents.progress import Progress
from covegraph.agents.verifier import Verifier, hidden
from covegraph.models.loop import background_loop, run_sync
from covegraph.runtime.streaming.chunks import Chunks


def streams_tokens(handler: Any) -> bool:
    """LangChain's own test, by which a chat model streams when it was only invoked."""
    return hasattr(handler, "tap_output_aiter")


def sent_ids(handler: Any) -> Container[str | None]:
    """Of the messages that LangGraph has streamed. It has no public way to ask."""
    return getattr(handler, "seen", ())


class Streamed:
    """One reply. Make it inside the host's node; `is_async` is how that node runs."""

    def __init__(self, verifier: Verifier, config: RunnableConfig, is_async: bool) -> None:
        self._verifier, self._config = verifier, config
        self._loop = asyncio.get_running_loop() if is_async else background_loop()
        self._chunks = Chunks(config, "")
        self._is_second_version = False
        self.early: Early | None = None
        is_hidden = TAG_NOSTREAM in config.get("tags", [])
        self.is_wanted = not is_hidden and any(map(streams_tokens, _handlers(config)))
        self._progress = Progress()
        self._checking = merge_configs(config, hidden(self._progress))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.early:
            self.early.close()
        self._chunks.cancel()

    def hear(self, history: Sequence[BaseMessage], draft: str, id: str | None) -> None:
        if not self.is_wanted:
            return
        if self.early is None:
            # A client would join our chunks to those that it has under the same id.
            self._is_second_version = any(id in sent_ids(h) for h in _handlers(self._config))
            self._chunks.id = (
                f"{id}-checked" if self._is_second_version else id or str(uuid.uuid4())
            )
            where = self._loop, self._checking, self._progress
            self.early = Early(self._verifier, history, self._chunks.send, *where)
        self.early.release.hear(draft)

    def is_owed_a_check(self, reply: AIMessage) -> bool:
        """Whether a turn that would pass unchecked has begun with something other than it says."""
        return bool(reply.text.strip()) and not reply.text.startswith(self._chunks.sent)

    def finish(self, message: AIMessage) -> AIMessage:
        return run_sync(self.afinish(message)) if self.early else message

    async def afinish(self, message: AIMessage) -> AIMessage:
        """The message to return. With the id of its chunks, LangGraph does not send it again."""
        if self.early:
            self.early.close()
        if self._chunks.sent or self._is_second_version:
            await self._chunks.finish(message)
            if not self._is_second_version:
                return message.model_copy(update={"id": self._chunks.id})
        return message


def _handlers(config: RunnableConfig) -> list[Any]:
    callbacks = config.get("callbacks")
    return callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks or []
