"""A covegraph model as a LangChain chat model, so that an agent can run with no key or server."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.outputs import ChatGenerationChunk as Chunk
from pydantic import Field

from covegraph.errors import InputError, ModelError
from covegraph.models import Model, Prompt, Reply, Request, connect
from covegraph.models.loop import run_sync


class ChatCove(BaseChatModel):
    """Chats greedily with any model that `covegraph.connect` takes. It cannot call tools."""

    served: Model = Field(exclude=True, repr=False)
    max_tokens: int = 256

    def __init__(self, model: str | Model | None = None, **fields: Any) -> None:
        super().__init__(**{"served": connect(model), **fields})

    @property
    def _llm_type(self) -> str:
        return self.served.name

    def bind_tools(self, *_: Any, **__: Any) -> Any:
        raise InputError("ChatCove cannot call tools. Give the agent a provider's chat model.")

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return run_sync(self._agenerate(messages))

    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        reply = await self.served.complete(Request(_prompt(messages), self.max_tokens))
        message = AIMessage(reply.text.strip(), **self._details(reply))
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages: list[BaseMessage], *_: Any, **__: Any) -> Iterator[Chunk]:
        async def following() -> Chunk | None:
            return await anext(chunks, None)

        chunks = self._astream(messages)
        try:
            while chunk := run_sync(following()):
                yield chunk
        finally:
            run_sync(chunks.aclose())

    async def _astream(
        self, messages: list[BaseMessage], *_: Any, **__: Any
    ) -> AsyncGenerator[Chunk, None]:
        heard: asyncio.Queue[str | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def hear(text: str | None) -> None:
            loop.call_soon_threadsafe(heard.put_nowait, text)

        request = Request(_prompt(messages), self.max_tokens, on_text=hear)
        call, sent = asyncio.create_task(self.served.complete(request)), ""
        call.add_done_callback(lambda _: hear(None))
        try:
            while (text := await heard.get()) is not None:
                if text.strip().startswith(sent) and (news := text.strip()[len(sent) :]):
                    sent += news
                    yield Chunk(message=AIMessageChunk(content=news))
        finally:
            call.cancel()
        reply = call.result()
        if not reply.text.strip().startswith(sent):
            raise ModelError(f"{self.served.name}: the reply broke off, and began again otherwise.")
        rest = reply.text.strip()[len(sent) :]
        yield Chunk(message=AIMessageChunk(content=rest, **self._details(reply)))

    def _details(self, reply: Reply) -> dict[str, Any]:
        return {
            "response_metadata": {"model_name": self.served.name, "finish_reason": reply.finish},
            "usage_metadata": {
                "input_tokens": reply.prompt_tokens,
                "output_tokens": reply.completion_tokens,
                "total_tokens": reply.prompt_tokens + reply.completion_tokens,
            },
        }


def _prompt(messages: list[BaseMessage]) -> Prompt:
    rules, waiting, turns = [], list[str](), []
    for message in messages:
        if isinstance(message, SystemMessage):
            rules.append(message.text)
        elif isinstance(message, AIMessage):
            turns.append(("\n\n".join(waiting), str(message.text)))
            waiting = []
        else:
            waiting.append(message.text)
    return Prompt("\n\n".join(waiting), "\n\n".join(rules), tuple(turns), chat=True)
