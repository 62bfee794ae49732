"""Any LangChain chat model or LLM."""

import asyncio
import hashlib
import os
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.language_models import BaseLLM
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableBinding
from pydantic import SecretStr

from covegraph.errors import CoveError, ModelError
from covegraph.models.base import Reply, Request
from covegraph.models.failures import (
    Fault,
    TooLong,
    Unavailable,
    Unreachable,
    from_status,
    is_too_long,
)
from covegraph.models.gate import Gate
from covegraph.models.loop import background_loop
from covegraph.models.names import Settings, open_model
from covegraph.models.replies import mark_thought, openai_options, read_logprobs
from covegraph.models.served import ServedModel

_LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "max_new_tokens", "num_predict")
_NOT_FOR_TEXT = {"tools", "tool_choice", "parallel_tool_calls", "response_format"}
_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "content_filter", "incomplete"}


@dataclass(frozen=True)
class _Visit(Request):
    loop: asyncio.AbstractEventLoop | None = None


class LangChainModel(ServedModel):
    timeout = 300.0

    def __init__(self, model: Any, settings: Settings) -> None:
        self._given = model
        self._bound: dict[str, Any] = {}
        if isinstance(model, RunnableBinding):
            self._bound = {k: v for k, v in model.kwargs.items() if k not in _NOT_FOR_TEXT}
            model = model.bound
        self._runnable = model
        self._fields = getattr(type(model), "model_fields", {})
        label = next((vars(model)[k] for k in ("model_name", "model") if vars(model).get(k)), "")
        name = type(model).__name__ + (f":{label}" if label and isinstance(label, str) else "")
        self.chat = not isinstance(model, BaseLLM)
        # A chat model has no raw form.
        super().__init__(replace(settings, mode=None) if self.chat else settings, name, name)
        described = repr([getattr(model, "_identifying_params", model), self._bound])
        self._weights = f"{name} {hashlib.sha256(described.encode()).hexdigest()}"
        self._secrets += [
            value.get_secret_value()
            for value in vars(model).values()
            if isinstance(value, SecretStr)
        ]
        self._gates: dict[int, Gate] = {}
        # An async client is tied to the loop that uses it, and the host may be using this one.
        self._on_callers_loop = True

    def __reduce__(self) -> tuple[Any, ...]:
        if self.settings.kind == "hf":
            return open_model, (self.settings,)
        return type(self), (self._given, self.settings)

    @property
    def _gate(self) -> Gate:
        return self._gates.setdefault(os.getpid(), Gate())

    async def complete(self, request: Request) -> Reply:
        loop = asyncio.get_running_loop() if self._on_callers_loop else None
        return await super().complete(_Visit(**vars(request), loop=loop))

    async def _send(self, request: Request) -> Reply:
        loop = getattr(request, "loop", None) or background_loop()

        async def post(options: dict[str, Any]) -> Reply:
            call = asyncio.run_coroutine_threadsafe(self._invoke(request, options), loop)
            return await asyncio.wrap_future(call)

        return await self._negotiate(openai_options(request), post)

    def _configure(self, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The model and the keywords to call it with. It gets only settings that it declares."""
        changes = {name: value for name, value in options.items() if name in self._fields}
        if "max_tokens" in options:
            changes |= {n: options["max_tokens"] for n in _LIMIT_FIELDS if n in self._fields}
        if "callbacks" in self._fields and self._runnable.callbacks:
            changes["callbacks"] = None  # the graph reports each call itself
        if "cache" in self._fields and options.get("temperature"):
            changes["cache"] = False  # or every sample would be the first
        model = self._runnable.model_copy(update=changes) if changes else self._runnable
        return model, {k: v for k, v in self._bound.items() if k not in changes}

    async def _invoke(self, request: Request, options: dict[str, Any]) -> Reply:
        prompt = request.prompt
        model, keywords = self._configure({k: v for k, v in options.items() if k != "stop"})
        try:
            if isinstance(model, BaseLLM):
                result = await model.agenerate([prompt.text()], options.get("stop"), **keywords)
                return _read_generation(result)
            return _read_message(await model.ainvoke(prompt.messages(), **keywords))
        except CoveError:
            raise
        except Exception as error:
            raise _failure(error) from None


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


def _failure(error: Exception) -> CoveError:
    """Every provider has its own exceptions, but they wrap the same few causes."""
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    said = f"{type(error).__name__}: {error}"
    for cause in causes:
        status = getattr(getattr(cause, "response", cause), "status_code", None)
        if isinstance(status, int):
            return from_status(status, f"{error} {getattr(cause, 'body', None) or ''}")
    names = " ".join(type(cause).__name__ for cause in causes)
    if "ConnectError" in names or "ConnectionRefused" in names:
        return Unreachable(said)
    if any("loop is closed" in str(cause) for cause in causes):
        return Unavailable(said)  # the client still holds connections from an earlier asyncio.run
    if any(sign in names for sign in ("Timeout", "Connection", "Protocol", "ReadError", "JSON")):
        return Fault(said)
    return TooLong(said) if is_too_long(said) else ModelError(said)
