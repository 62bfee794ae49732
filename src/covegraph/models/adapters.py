"""Choosing how to drive a LangChain model. Some need more than `ainvoke`."""

import os
import sys
from dataclasses import replace
from typing import Any, cast
from weakref import WeakValueDictionary

from langchain_core.language_models import BaseLLM
from langchain_core.runnables import Runnable

from covegraph.errors import InputError
from covegraph.models.base import Model
from covegraph.models.completion import Json, OnChoice
from covegraph.models.langchain import LangChainModel
from covegraph.models.langchain_ollama import LangChainOllama
from covegraph.models.names import Settings, open_model, parse_name
from covegraph.models.served import ServedModel

_ROUTER = "https://router.huggingface.co/v1"
# An adapter keeps its model alive, so the id stays valid for as long as the entry does.
_adapted: WeakValueDictionary[tuple[int, Settings], Model] = WeakValueDictionary()


def adapt(model: Any, settings: Settings) -> Model:
    if not isinstance(model, Runnable):
        raise InputError(
            f"A {type(model).__name__} is not a model. Pass a name such as 'local:', "
            "a LangChain model, or a covegraph.models.Model."
        )
    key = id(model), settings
    if known := _adapted.get(key):
        return known
    adapter: ServedModel = _choose(model, settings)
    # A TGI model outlives the endpoint that named it, whose id may then pass to another.
    return adapter if adapter.settings.kind == "tgi" else _adapted.setdefault(key, adapter)


def hosted(settings: Settings) -> Model:
    """`hf:REPO`, on Hugging Face's inference providers."""
    if "/" not in settings.model or "://" in settings.model:
        raise InputError("'hf:' needs a Hub model, as in hf:meta-llama/Llama-3.1-8B-Instruct")
    try:
        from langchain_huggingface import ChatHuggingFace, HuggingFaceEndpoint
    except ImportError:
        raise InputError("'hf:' needs an extra: pip install '.[huggingface]'") from None
    key = settings.key or os.environ.get("HF_TOKEN")
    endpoint = HuggingFaceEndpoint(model=settings.model, huggingfacehub_api_token=key)
    model = endpoint if settings.mode == "raw" else ChatHuggingFace(llm=endpoint)
    return HostedModel(model, settings)


class HostedModel(LangChainModel):
    """A `HuggingFaceEndpoint` that names a Hub model, alone or inside a `ChatHuggingFace`."""

    def __init__(self, model: Any, settings: Settings) -> None:
        from huggingface_hub import AsyncInferenceClient

        super().__init__(model, settings)
        endpoint = getattr(model, "llm", model)
        self.name = self._weights = f"hf:{endpoint.model}"
        # A client serves one event loop only, so this one is ours and stays on ours.
        theirs = endpoint.async_client
        ours = AsyncInferenceClient(
            theirs.model, provider=theirs.provider, token=theirs.token, headers=theirs.headers
        )
        self._token = theirs.token
        self._secrets.append(theirs.token or "")
        self._on_callers_loop = False
        endpoint = endpoint.model_copy(update={"async_client": ours, "streaming": False})
        changes = {"llm": endpoint, "streaming": False, "stop": None}
        self._runnable = model.model_copy(update=changes) if self.chat else endpoint
        self._endpoint = endpoint.model_copy(update={"callbacks": None})

    async def relay(self, body: Json, hear: OnChoice | None = None) -> Json:
        router = replace(self.settings, kind="openai", url=_ROUTER, key=self._token, mode=None)
        return await cast(ServedModel, open_model(router)).relay(body, hear)

    async def is_identified(self) -> bool:
        return True

    def _configure(self, options: dict[str, Any], chat: bool) -> tuple[Any, dict[str, Any]]:
        """These models ignore some of their own fields, and take the same per call."""
        model, _ = super()._configure({}, chat)
        if not isinstance(model, BaseLLM):
            if chat:
                return model, options
            model = self._endpoint
        return model, {
            "max_new_tokens": options.get("max_tokens"),
            "temperature": options.get("temperature") or None,
            "do_sample": bool(options.get("temperature")),
            "seed": options.get("seed"),
            "top_p": None,
            "typical_p": None,
            "top_k": None,
        }


def _choose(model: Any, settings: Settings) -> Any:
    ollama, bound = sys.modules.get("langchain_ollama"), getattr(model, "bound", model)
    if ollama and isinstance(bound, (ollama.ChatOllama, ollama.OllamaLLM)):
        return LangChainOllama(model, settings)
    huggingface = sys.modules.get("langchain_huggingface")
    if huggingface is None:
        return LangChainModel(model, settings)
    inner = model
    if isinstance(model, huggingface.ChatHuggingFace):
        inner, settings = model.llm, replace(settings, prefers_chat=True)
    if isinstance(inner, huggingface.HuggingFacePipeline):
        from covegraph.models.pipeline import PipelineModel

        return PipelineModel(inner, settings)
    if not isinstance(inner, huggingface.HuggingFaceEndpoint):
        return LangChainModel(model, settings)
    if inner.model.startswith(("http://", "https://")):
        return _as_tgi(inner, settings)
    return HostedModel(model, settings)


def _as_tgi(endpoint: Any, settings: Settings) -> Model:
    """Only the address and key are used: as it stands, it samples and loses the logprobs."""
    address, _ = parse_name(f"tgi:{endpoint.model}")
    key = settings.key
    if "huggingfacehub_api_token" in endpoint.model_fields_set:
        key = key or endpoint.huggingfacehub_api_token
    if address.url.split("/")[2].endswith((".huggingface.cloud", ".huggingface.co")):
        key = key or endpoint.async_client.token
    return open_model(
        replace(
            settings,
            kind="tgi",
            url=address.url,
            login=address.login,
            key=key,
            extra_headers=tuple(endpoint.async_client.headers.items()),
            timeout=settings.timeout or endpoint.timeout,
        )
    )
