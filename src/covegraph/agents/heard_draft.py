"""Listens to the tokens of an agent's reply, in place of the host's stream."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk

from covegraph.agents.heard_prompt import HeardPrompt
from covegraph.agents.streamed import Streamed


class HeardDraft(HeardPrompt):
    def __init__(self, streamed: Streamed, messages: Sequence[BaseMessage]) -> None:
        super().__init__()
        self._streamed, self._messages = streamed, messages
        self._drafts: dict[UUID, str] = {}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **_: Any
    ) -> None:
        super().on_chat_model_start(serialized, messages, run_id=run_id)
        # Other middleware may call a model for its own ends.
        if [m.text for m in messages[0][-1:]] == [m.text for m in self._messages[-1:]]:
            self._drafts[run_id] = ""

    def on_llm_new_token(self, token: Any, *, run_id: UUID, chunk: Any = None, **_: Any) -> None:
        if run_id in self._drafts and isinstance(chunk, ChatGenerationChunk):
            self._drafts[run_id] += chunk.message.text
            history = [*self._by_call[run_id], *self._messages]
            self._streamed.hear(history, self._drafts[run_id], chunk.message.id)

    # A model streams only for a handler that has these two.
    def tap_output_aiter(self, run_id: UUID, output: Any) -> Any:
        return output

    tap_output_iter = tap_output_aiter
