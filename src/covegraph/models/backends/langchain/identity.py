"""Telling one LangChain model from another, which its declared settings often fail to do."""

import hashlib
import json
from typing import Any

from langchain_core.language_models import BaseChatModel, BaseLanguageModel

from covegraph.models.backends.langchain.internals import address, declared_settings
from covegraph.models.providers import hosted_at


def identify(model: Any, bound: dict[str, Any]) -> tuple[str, str, bool]:
    """Its name, its identity, and whether that is certain.

    A hosted API has one model to a name. Anywhere else, a name says nothing of the weights.
    """
    fields = vars(model)
    label = next((fields[k] for k in ("model_name", "model", "model_id") if fields.get(k)), "")
    label = label if isinstance(label, str) else ""
    name = type(model).__name__ + (f":{label}" if label else "")
    declared = declared_settings(model)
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


def _own_settings(model: Any) -> str:
    """Of a client or a key, only its type counts."""
    own = {k: v for k, v in vars(model).items() if k not in BaseChatModel.model_fields}
    return json.dumps(own, skipkeys=True, default=lambda value: type(value).__name__)
