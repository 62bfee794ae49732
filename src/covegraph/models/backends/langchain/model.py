"""Any LangChain chat model or LLM."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.runnables import RunnableBinding
from pydantic import SecretStr

from covegraph.errors import CoveError, ModelSetupError
from covegraph.models.backends.langchain.errors import failure
from covegraph.models.backends.langchain.identity import identify
from covegraph.models.base import Reply, Request
from covegraph.models.failures import NoChatTemplate
from covegraph.models.loop import background_loop
from covegraph.models.registry import open_model
from covegraph.models.replies import mark_thought, openai_options, read_logprobs
from covegraph.models.served import ServedModel
from covegraph.models.settings import Settings
from covegraph.models.traffic import Traffic

_LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "max_new_tokens", "num_predict")
_NOT_FOR_TEXT = {"tools", "tool_choice", "parallel_tool_calls", "response_format"}
_CUT_OFF = {
    *("length", "max_tokens", "max_output_tokens", "incomplete", "model_context_window_exceeded"),
    *("content_filter", "content_filtered", "guardrail_intervened", "refusal", "error"),
    *("safety", "recitation", "prohibited_content", "blocklist", "spii"),
}


@dataclass(frozen=True)
class _Visit(Request):
    loop: asyncio.AbstractEventLoop | None = None


class LangChainModel(ServedModel):
    timeout = 300.0
    trusted_seconds = inf  # there is no one to ask

    def __init__(self, model: Any, settings: Settings) -> None:
        self._given = model
        self._bound: dict[str, Any] = {}
        if isinstance(model, RunnableBinding):
            self._bound = {k: v for k, v in model.kwargs.items() if k not in _NOT_FOR_TEXT}
            model = model.bound
        self._runnable = model
        self._fields = getattr(type(model), "model_fields", {})
        name, weights, self._is_certain = identify(model, self._bound)
        self.chat = not isinstance(model, BaseLLM)
        # A chat model has no raw form.
        super().__init__(replace(settings, mode=None) if self.chat else settings, name, name)
        self._weights = weights
        self.thinking_tokens = max(
            self.thinking_tokens, _thinking_budget(vars(model) | self._bound)
        )
        self._secrets += [
            value.get_secret_value()
            for value in vars(model).values()
            if isinstance(value, SecretStr)
        ]
        self._traffic_by_process: dict[int, Traffic] = {}
        # An async client is tied to the loop that uses it, and the host may be using this one.
        self._on_callers_loop = True

    def __reduce__(self) -> tuple[Any, ...]:
        if self.settings.kind == "hf":
            return open_model, (self.settings,)
        return type(self), (self._given, self.settings)

    @property
    def _traffic(self) -> Traffic:
        return self._traffic_by_process.setdefault(os.getpid(), Traffic())

    async def is_identified(self) -> bool:
        return self._is_certain

    async def complete(self, request: Request) -> Reply:
        loop = asyncio.get_running_loop() if self._on_callers_loop else None
        return await super().complete(_Visit(**vars(request), loop=loop))

    async def _send(self, request: Request) -> Reply:
        loop = getattr(request, "loop", None) or background_loop()

        async def post(options: dict[str, Any]) -> Reply:
            call = asyncio.run_coroutine_threadsafe(self._invoke(request, options), loop)
            return await asyncio.wrap_future(call)

        return await self._negotiate(openai_options(request), post)

    def _configure(self, options: dict[str, Any], chat: bool) -> tuple[Any, dict[str, Any]]:
        """The model and the keywords to call it with. It gets only settings that it declares."""
        changes = {name: value for name, value in options.items() if name in self._fields}
        if "max_tokens" in options or "max_completion_tokens" in options:
            changes |= {n: options.get("max_tokens") for n in _LIMIT_FIELDS if n in self._fields}
        if options.get("temperature") == 0 and self.chat and vars(self._runnable).get("top_p"):
            changes["top_p"] = None  # it has no effect then, and some refuse the two together
        if "callbacks" in self._fields and self._runnable.callbacks:
            changes["callbacks"] = None  # the graph reports each call itself
        if "cache" in self._fields and options.get("temperature"):
            changes["cache"] = False  # or every sample would be the first
        model = self._runnable.model_copy(update=changes) if changes else self._runnable
        keywords = {k: v for k, v in self._bound.items() if k not in changes}
        return model, keywords | {k: v for k, v in options.items() if k == "max_completion_tokens"}

    async def _invoke(self, request: Request, options: dict[str, Any]) -> Reply:
        prompt = request.prompt
        settings = {k: v for k, v in options.items() if k != "stop"}
        model, keywords = self._configure(settings, prompt.chat)
        if isinstance(model, BaseLLM) and prompt.chat and not self.chat:
            raise NoChatTemplate("it is a plain LLM")
        if not isinstance(model, BaseLLM) and not prompt.chat:
            raise ModelSetupError(
                "its server has no chat template for it, and a chat model cannot send raw text. "
                "Name the server instead, as in openai:URL or tgi:URL."
            )
        try:
            if isinstance(model, BaseLLM):
                result = await model.agenerate([prompt.text()], options.get("stop"), **keywords)
                return _read_generation(result)
            if request.on_text and isinstance(model, BaseChatModel):
                pieces = model.astream(prompt.messages(), **keywords)
                return _read_message(await _joined(pieces, request.on_text))
            return _read_message(await model.ainvoke(prompt.messages(), **keywords))
        except CoveError:
            raise
        except Exception as error:
            raise failure(error) from None


async def _joined(pieces: AsyncIterator[AIMessageChunk], hear: Callable[[str], None]) -> AIMessage:
    heard, text = [], ""
    async for piece in pieces:
        heard.append(piece)
        text += piece.text
        hear(text)
    first, *others = heard  # a model that cannot stream gives one whole message
    return add_ai_message_chunks(first, *others) if others else first


def _thinking_budget(fields: dict[str, Any]) -> int:
    """What the model was told that it may spend. Anthropic refuses a limit below that."""
    thinking = (fields.get("additional_model_request_fields") or fields).get("thinking")
    budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    return int(budget or fields.get("thinking_budget") or 0)


def _read_generation(result: Any) -> Reply:
    generation = result.generations[0][0]
    info = generation.generation_info or {}
    usage = (result.llm_output or {}).get("token_usage") or {}
    return Reply(
        text=generation.text,
        finish="length" if _cut_off(info) else "stop",
        prompt_tokens=usage.get("prompt_tokens", 0),
        completion_tokens=usage.get("completion_tokens", 0),
        tokens=read_logprobs(info.get("logprobs")),
    )


def _read_message(message: AIMessage | str) -> Reply:
    if isinstance(message, str):
        return Reply(message, chat=True)
    usage: Any = message.usage_metadata or {}
    thought = (
        usage.get("output_token_details", {}).get("reasoning")
        or message.additional_kwargs.get("reasoning_content")
        or any(block["type"] == "reasoning" for block in message.content_blocks)
    )
    logprobs = message.response_metadata.get("logprobs")
    return Reply(
        text=mark_thought(str(message.text), bool(thought)),
        finish="length" if _cut_off(message.response_metadata) else "stop",
        prompt_tokens=usage.get("input_tokens", 0),
        completion_tokens=usage.get("output_tokens", 0),
        tokens=read_logprobs({"content": logprobs} if isinstance(logprobs, list) else logprobs),
        chat=True,
    )


def _cut_off(info: dict[str, Any]) -> bool:
    names = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
    return any(str(info.get(name)).lower() in _CUT_OFF for name in names)
