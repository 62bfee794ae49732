"""Telling one LangChain model from another, which its `_identifying_params` often fail to do."""

import hashlib
import json
from contextlib import suppress
from operator import attrgetter
from typing import Any

from langchain_core.language_models import BaseChatModel, BaseLanguageModel

from covegraph.models.providers import hosted_at

# Where the classes keep their address. Clients come first, since they also read the environment.
_ADDRESSES = (
    "root_async_client.base_url",
    "async_client._client.base_url",
    "_async_client._client.base_url",
    "client.meta.endpoint_url",
    "client._api_client._http_options.base_url",
    *("anthropic_api_url", "base_url", "api_base", "endpoint", "endpoint_url", "server_url"),
    *("inference_server_url", "host", "model_path"),
)


def identify(model: Any, bound: dict[str, Any]) -> tuple[str, str, bool]:
    """Its name, its identity, and whether that is certain.

    A hosted API has one model to a name. Anywhere else, a name says nothing of the weights.
    """
    fields = vars(model)
    label = next((fields[k] for k in ("model_name", "model", "model_id") if fields.get(k)), "")
    label = label if isinstance(label, str) else ""
    name = type(model).__name__ + (f":{label}" if label else "")
    declared = getattr(model, "_identifying_params", model)
    described = [declared or _own_settings(model), bound]
    place = address(model)
    provider = hosted_at(place)
    if place and not (provider and provider.package == type(model).__module__.partition(".")[0]):
        described.append(place)
    is_certain = (
        isinstance(model, BaseLanguageModel)  # a chain or a fallback may call any model
        and bool(label or declared)
        and bool(provider or not place)
    )
    return name, f"{name} {hashlib.sha256(repr(described).encode()).hexdigest()}", is_certain


def address(model: Any) -> str:
    for path in _ADDRESSES:
        with suppress(AttributeError):
            if found := attrgetter(path)(model):
                return str(found)
    return ""


def _own_settings(model: Any) -> str:
    """Of a client or a key, only its type counts."""
    own = {k: v for k, v in vars(model).items() if k not in BaseChatModel.model_fields}
    return json.dumps(own, skipkeys=True, default=lambda value: type(value).__name__)
