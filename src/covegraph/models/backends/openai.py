"""`openai:`, for vLLM, SGLang, llama.cpp, Ollama and hosted APIs."""

import re
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any
from urllib.parse import urlsplit

from covegraph.errors import ModelSetupError
from covegraph.models.backends.ollama import FOR_MORE_ROOM, Ollama, warn_of_truncation
from covegraph.models.base import Reply, Request
from covegraph.models.completion import STREAMED, Json, OnChoice, fetch_completion, post_prompt
from covegraph.models.failures import (
    BadKey,
    Malformed,
    NoChatTemplate,
    NotFound,
    Refused,
    reading_reply,
)
from covegraph.models.http import fetch_events, fetch_json
from covegraph.models.providers import (
    LLAMA_CPP,
    LLAMA_CPP_TEMPLATE,
    OLLAMA,
    UNKNOWN,
    Provider,
    hosted_at,
    owned_by,
)
from covegraph.models.replies import openai_options
from covegraph.models.served import MEETING_SECONDS, ServedModel
from covegraph.models.settings import Settings

_NOT_OFFERED = (NotFound, Refused, BadKey)  # some keys and proxies allow only generating


class OpenAIModel(ServedModel):
    chat = True

    def __init__(self, settings: Settings) -> None:
        named = f"{settings.model}@" if settings.model else ""
        self._base = _base_address(settings)
        super().__init__(settings, f"openai:{named}{settings.url}", self._base.removesuffix("/v1"))
        self._query = f"?api-version={settings.api_version}" if settings.api_version else ""
        self._model = ""
        self._ollama: Ollama | None = None
        self._invents_template = False

    async def _meet(self) -> None:
        await self._traffic.retry(self._describe, min(self.timeout, MEETING_SECONDS))

    async def _describe(self) -> None:
        cards = await self._list_models()
        if not self.settings.model and len(cards) > 1:
            raise ModelSetupError(
                f"say which model, as in openai:NAME@URL. It has: {', '.join(sorted(cards))}."
            )
        model = self.settings.model or next(iter(cards), "default")
        provider = owned_by(cards.get(model, next(iter(cards.values()), {})).get("owned_by"))
        if not await self._meet_ollama(model, cards):
            self._invents_template = provider is LLAMA_CPP and await self._has_made_up_template()
            self._meet_other(model, cards, provider)
        self._model = self.public_name = model

    async def _meet_ollama(self, model: str, cards: dict[str, Any]) -> bool:
        """If the server is Ollama, calls go to its own API from here on."""
        if not cards or not all(":" in name for name in cards):  # its names all have a tag
            return False
        ollama = self._ollama if self._ollama and model == self._model else self._new_ollama(model)
        try:
            digest = await ollama.digest()
        except (*_NOT_OFFERED, Malformed):
            return False
        self._ollama, self._invents_template = ollama, False
        self._weights = f"{self._base} {digest}" if digest else self.name
        self.chat, self.concurrency, self.for_more_room = True, OLLAMA.concurrency, FOR_MORE_ROOM
        self.trusted_seconds = 0.0  # a pull breaks no connection
        return True

    def _new_ollama(self, model: str) -> Ollama:
        async def listen(route: str, body: object, hear: Callable[[Any], None]) -> None:
            await fetch_events(self._server + route, self.settings.headers(), body, hear)

        return Ollama(self._ask, model, listen)

    def _meet_other(self, model: str, cards: dict[str, Any], provider: Provider) -> None:
        is_hosted = bool(hosted_at(self._base))
        # A server with one model may answer to any name.
        listed = next(iter(cards)) if len(cards) == 1 and not is_hosted else model
        card = cards.get(listed, {})
        self._weights = f"{self._base} {model} {card.get('root')} {card.get('meta')}"
        if listed != model:
            self._weights += f" {listed}"
        if provider is OLLAMA or not (cards or is_hosted):
            self._weights = self.name
        if provider is OLLAMA and not self._identity:
            warn_of_truncation(self.name, "Let the proxy pass on Ollama's /api routes")
        self._ollama = None
        self.chat, self.concurrency = not provider.raw, provider.concurrency
        self.trusted_seconds = inf if is_hosted else ServedModel.trusted_seconds

    async def _list_models(self) -> dict[str, Any]:
        with suppress(*_NOT_OFFERED):
            listing = await fetch_json(f"{self._base}/models{self._query}", self.settings.headers())
            with reading_reply():
                cards = listing if isinstance(listing, list) else listing.get("data") or []
                return {card["id"]: card for card in cards}
        return {}

    async def _has_made_up_template(self) -> bool:
        with suppress(*_NOT_OFFERED, Malformed), reading_reply():
            return bool((await self._ask("/props")).get("chat_template") == LLAMA_CPP_TEMPLATE)
        return False

    async def _ask(self, route: str, body: object = None) -> Any:
        return await fetch_json(self._server + route, self.settings.headers(), body)

    async def _send(self, request: Request) -> Reply:
        prompt = request.prompt
        if prompt.chat and self._invents_template and self.settings.mode != "chat":
            raise NoChatTemplate("it has no chat template")
        post = self._ollama.send if self._ollama else self._post
        options = openai_options(request) | (STREAMED if request.on_text else {})
        return await self._negotiate(options, lambda sent: post(request, sent))

    async def _post(self, request: Request, options: dict[str, Any]) -> Reply:
        url = f"{self._base}/{'chat/' * request.prompt.chat}completions{self._query}"
        return await post_prompt(url, self.settings.headers(), self._model, request, options)

    async def _pass_on(self, body: Json, hear: OnChoice | None) -> Json:
        url, named = f"{self._base}/chat/completions{self._query}", body | {"model": self._model}
        return await fetch_completion(url, self.settings.headers(), named, hear, self.timeout)


def _base_address(settings: Settings) -> str:
    """People paste the whole address of the chat route, or only the host."""
    url = re.sub(r"(/chat)?/completions$", "", settings.url)
    if urlsplit(url).path:
        return url
    if settings.api_version and settings.model:
        return f"{url}/openai/deployments/{settings.model}"
    return url + (hosted_at(url) or UNKNOWN).path
