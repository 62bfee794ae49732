"""Verification as middleware for LangChain's `create_agent`."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, Unpack

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langchain_core.runnables.config import ensure_config, merge_configs
from langgraph.constants import TAG_NOSTREAM

from covegraph.agents.conversation import is_answer
from covegraph.agents.heard_prompt import HeardPrompt
from covegraph.agents.verifier import Options, Verifier
from covegraph.evidence import as_retriever

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
except ModuleNotFoundError as error:
    raise ImportError("CoveMiddleware needs an extra: pip install '.[agents]'") from error

# On the call and not on the model, so that it also hides a model that inner middleware swaps in.
_HIDDEN: RunnableConfig = {"tags": [TAG_NOSTREAM], "run_name": "draft"}


class CoveMiddleware(AgentMiddleware):
    """Holds back each answer of an agent until it is verified, by the agent's model or `model`.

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
            return handler(_unstreamed(request))

        heard = HeardPrompt()
        response = RunnableLambda(draft).invoke(None, _drafting(heard))
        if (reply := _answer(response)) is None:
            return response
        verified = self._verifier(request.model).verify(_history(request, heard, reply), reply)
        return replace(response, result=[*response.result[:-1], verified])

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        async def draft(_: None) -> ModelResponse:
            return await handler(_unstreamed(request))

        heard = HeardPrompt()
        response: ModelResponse = await RunnableLambda(draft).ainvoke(None, _drafting(heard))
        if (reply := _answer(response)) is None:
            return response
        verifier = await asyncio.to_thread(self._verifier, request.model)  # may read files
        verified = await verifier.averify(_history(request, heard, reply), reply)
        return replace(response, result=[*response.result[:-1], verified])

    def _verifier(self, model: BaseChatModel) -> Verifier:
        """Other middleware may choose the agent's model anew for each call."""
        found = self._given or next((v for known, v in list(self._recent) if known is model), None)
        if found is None:
            found = Verifier(model, self._options)
            self._recent.append((model, found))
        return found


def _drafting(heard: HeardPrompt) -> RunnableConfig:
    listeners = merge_configs({"callbacks": ensure_config()["callbacks"]}, {"callbacks": [heard]})
    return _HIDDEN | {"callbacks": listeners["callbacks"]}


def _history(request: ModelRequest, heard: HeardPrompt, reply: AIMessage) -> list[BaseMessage]:
    """With the system prompt, which `create_agent` keeps apart from the messages."""
    given: list[BaseMessage] = [request.system_message] if request.system_message else []
    return [*(heard.of(reply) or given), *request.messages]


def _unstreamed(request: ModelRequest) -> ModelRequest:
    """`astream_events` ignores the tag, and would pass on the draft's tokens."""
    if not isinstance(request.model, BaseChatModel):
        return request
    return request.override(model=request.model.model_copy(update={"disable_streaming": True}))


def _answer(response: ModelResponse) -> AIMessage | None:
    reply = response.result[-1] if response.result else None
    if response.structured_response is None and isinstance(reply, AIMessage) and is_answer(reply):
        return reply
    return None
