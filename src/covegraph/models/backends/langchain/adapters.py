"""Choosing how to drive a LangChain model. Some need more than `ainvoke`."""

import sys
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from langchain_core.runnables import Runnable

from covegraph.errors import InputError
from covegraph.models.backends.langchain.hosted import HostedModel
from covegraph.models.backends.langchain.model import LangChainModel
from covegraph.models.backends.langchain.ollama import LangChainOllama
from covegraph.models.base import Model
from covegraph.models.names import parse_name
from covegraph.models.registry import open_model
from covegraph.models.served import ServedModel
from covegraph.models.settings import Settings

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
        from covegraph.models.backends.langchain.pipeline import PipelineModel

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
