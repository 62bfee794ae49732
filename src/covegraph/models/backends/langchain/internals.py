"""Every use of a private part of LangChain's models, where they offer nothing public.

tests/test_private_parts.py fails when one moves.
"""

import copy
from contextlib import suppress
from operator import attrgetter
from typing import Any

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


def address(model: Any) -> str:
    for path in _ADDRESSES:
        with suppress(AttributeError):
            if found := attrgetter(path)(model):
                return str(found)
    return ""


def declared_settings(model: Any) -> Any:
    """They are in cache keys. The public `dict()` adds to them, so saved replies would be lost."""
    return getattr(model, "_identifying_params", model)


def ollama_request(model: Any) -> Any:
    """Asks any route through the model's own client, which has its key and its certificates."""
    return model._client._request_raw


def ollama_adding(model: Any, settings: dict[str, Any]) -> Any:
    """A copy of the model that posts these settings too, for which its client has no argument."""
    theirs = model._async_client

    async def request(*arguments: Any, json: dict[str, Any], **keywords: Any) -> Any:
        return await theirs._request(*arguments, json=json | settings, **keywords)

    ours = model.model_copy()
    ours._async_client = copy.copy(theirs)
    ours._async_client._request = request
    return ours
