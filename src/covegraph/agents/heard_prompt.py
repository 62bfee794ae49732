"""Learns which system prompt a reply was written to, whichever middleware set it last."""

from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.outputs import LLMResult


class HeardPrompt(BaseCallbackHandler):
    run_inline = True
    ignore_chain = ignore_retriever = True

    def __init__(self) -> None:
        self._by_call: dict[UUID, list[BaseMessage]] = {}
        self._by_reply: dict[str, list[BaseMessage]] = {}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **_: Any
    ) -> None:
        self._by_call[run_id] = [m for m in messages[0] if isinstance(m, SystemMessage)]

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        # Only the call that first wrote a text counts: a later one may have it in its prompt.
        for generation in response.generations[0] if response.generations else []:
            self._by_reply.setdefault(generation.text, self._by_call.get(run_id, []))

    def of(self, reply: AIMessage) -> list[BaseMessage]:
        return self._by_reply.get(str(reply.text), [])
