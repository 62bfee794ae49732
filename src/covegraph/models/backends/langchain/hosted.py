"""`hf:`, and any `HuggingFaceEndpoint` that names a Hub model."""

import os
from dataclasses import replace
from typing import Any, cast

from langchain_core.language_models import BaseLLM

from covegraph.errors import InputError
from covegraph.models.backends.langchain.model import LangChainModel
from covegraph.models.base import Model
from covegraph.models.completion import Json, OnChoice
from covegraph.models.registry import open_model
from covegraph.models.served import ServedModel
from covegraph.models.settings import Settings

_ROUTER = "https://router.huggingface.co/v1"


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
