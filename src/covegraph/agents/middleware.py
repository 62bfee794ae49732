"""Verification as middleware for LangChain's `create_agent`."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, Unpack

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langchain_core.runnables.config import ensure_config, merge_configs
from langgraph.constants import TAG_NOSTREAM

from covegraph.agents.conversation import is_answer
from covegraph.agents.heard_draft import HeardDraft
from covegraph.agents.heard_prompt import HeardPrompt
from covegraph.agents.streamed import Streamed, streams_tokens
from covegraph.agents.verifier import Options, Verifier
from covegraph.evidence import as_retriever

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
except ModuleNotFoundError as error:
    raise ImportError("CoveMiddleware needs an extra: pip install '.[agents]'") from error

# On the call and not on the model, so that it also hides a model that inner middleware swaps in.
_HIDDEN: RunnableConfig = {"tags": [TAG_NOSTREAM], "run_name": "draft"}


class CoveMiddleware(AgentMiddleware):
    """Holds back each sentence of an agent until it is verified, by the agent's model or `model`.

    Tool calls and structured output pass through.
    """

    def __init__(self, model: Any = None, **options: Unpack[Options]) -> None:
        if evidence := options.get("evidence"):
            options["evidence"] = as_retriever(evidence)  # indexed once for all models
        self._options = options
        # Made even if it goes unused, so that a mistake shows now and not at the first answer.
        verifier = Verifier("local:" if model is None else model, options)
        self._given = None if model is None else verifier
        self._recent: deque[tuple[BaseChatModel, Verifier]] = deque(maxlen=8)

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        def draft(_: None) -> ModelResponse:
            return handler(request)

        verifier = self._verifier(request.model)
        with Streamed(verifier, ensure_config(), is_async=False) as streamed:
            turn = _Draft(request, streamed)
            response = RunnableLambda(draft).invoke(None, turn.config)
            if (reply := _reply(response)) is None:
                return response
            if turn.needs_check(response, reply):
                reply = verifier.verify(turn.history(reply), reply, streamed.early)
            return replace(response, result=[*response.result[:-1], streamed.finish(reply)])

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        async def draft(_: None) -> ModelResponse:
            return await handler(request)

        verifier = await asyncio.to_thread(self._verifier, request.model)  # may read files
        with Streamed(verifier, ensure_config(), is_async=True) as streamed:
            turn = _Draft(request, streamed)
            response: ModelResponse = await RunnableLambda(draft).ainvoke(None, turn.config)
            if (reply := _reply(response)) is None:
                return response
            if turn.needs_check(response, reply):
                reply = await verifier.averify(turn.history(reply), reply, streamed.early)
            return replace(response, result=[*response.result[:-1], await streamed.afinish(reply)])

    def _verifier(self, model: BaseChatModel) -> Verifier:
        """Other middleware may choose the agent's model anew for each call."""
        found = self._given or next((v for known, v in list(self._recent) if known is model), None)
        if found is None:
            found = Verifier(model, self._options)
            self._recent.append((model, found))
        return found


class _Draft:
    """The call to the agent's model, whose tokens reach us and not the host's stream."""

    def __init__(self, request: ModelRequest, streamed: Streamed) -> None:
        self._request, self._streamed = request, streamed
        self._heard = (
            HeardDraft(streamed, request.messages) if streamed.is_wanted else HeardPrompt()
        )
        inherited: RunnableConfig = {"callbacks": ensure_config()["callbacks"]}
        listeners = merge_configs(inherited, {"callbacks": [self._heard]})["callbacks"]
        if isinstance(listeners, BaseCallbackManager):
            # `astream_events` ignores the tag.
            for handler in [h for h in listeners.handlers if streams_tokens(h)]:
                if handler is not self._heard:
                    listeners.remove_handler(handler)
        self.config = _HIDDEN | {"callbacks": listeners}

    def needs_check(self, response: ModelResponse, reply: AIMessage) -> bool:
        is_prose = response.structured_response is None and is_answer(reply)
        return is_prose or self._streamed.is_owed_a_check(reply)

    def history(self, reply: AIMessage) -> list[BaseMessage]:
        """With the system prompt, which `create_agent` keeps apart from the messages."""
        system = self._request.system_message
        return [*(self._heard.of(reply) or ([system] if system else [])), *self._request.messages]


def _reply(response: ModelResponse) -> AIMessage | None:
    reply = response.result[-1] if response.result else None
    return reply if isinstance(reply, AIMessage) else None
