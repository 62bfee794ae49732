"""Puts checked text into a run's message stream, as a chat model's chunks."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextvars import Context
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableConfig

from covegraph.runtime.streaming.tasks import discard_soon


class Chunks:
    """One message. Use it on one event loop."""

    def __init__(self, config: RunnableConfig, id: str) -> None:
        self._config, self.id, self.sent = config, id, ""
        self._queue: asyncio.Queue[AIMessageChunk] = asyncio.Queue()
        self._sending: asyncio.Task[AIMessage] | None = None

    def send(self, text: str) -> None:
        self.sent += text
        self._put(AIMessageChunk(content=text, id=self.id))

    async def finish(self, message: AIMessage) -> None:
        """Sends the rest of it. If it does not go on from what was sent, it is a new message."""
        if message.text.startswith(self.sent):
            return await self._end(message, message.text[len(self.sent) :])
        await self._end(AIMessage(""), "")
        await Chunks(self._config, f"{self.id}-again").finish(message)

    def cancel(self) -> None:
        discard_soon(self._sending)

    async def _end(self, message: AIMessage, rest: str) -> None:
        calls = [
            tool_call_chunk(
                name=call["name"], args=json.dumps(call["args"]), id=call["id"], index=n
            )
            for n, call in enumerate(message.tool_calls)
        ]
        last = AIMessageChunk(
            content=rest,
            id=self.id,
            tool_call_chunks=calls,
            response_metadata=message.response_metadata,
            chunk_position="last",
        )
        self.id = (await self._put(last)).id or self.id  # one format of stream gives its own

    def _put(self, chunk: AIMessageChunk) -> asyncio.Task[AIMessage]:
        self._queue.put_nowait(chunk)
        if self._sending is None:
            speaking = _Speaker(queue=self._queue, name="cove", cache=False, streaming=True)
            call = speaking.ainvoke("", self._config)
            self._sending = asyncio.create_task(call, context=Context())
        return self._sending


class _Speaker(BaseChatModel):
    """LangGraph and LangChain pass on a chat model's chunks, in each of their stream formats."""

    queue: Any
    streaming: bool

    @property
    def _llm_type(self) -> str:
        return "cove"

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        raise NotImplementedError("It is only ever streamed.")

    async def _astream(self, *_: Any, **__: Any) -> AsyncIterator[ChatGenerationChunk]:
        while True:
            chunk = await self.queue.get()
            yield ChatGenerationChunk(message=chunk)
            if chunk.chunk_position == "last":
                return
