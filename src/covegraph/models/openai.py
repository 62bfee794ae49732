"""`openai:`, for vLLM, SGLang, llama.cpp, Ollama and hosted APIs."""

from typing import Any
from urllib.parse import urlsplit

from covegraph.errors import ModelSetupError
from covegraph.models.base import Reply, Request
from covegraph.models.failures import BadKey, NotFound, Refused, TooLong, reading_reply
from covegraph.models.http import fetch_json
from covegraph.models.names import Settings
from covegraph.models.replies import openai_options, read_choice
from covegraph.models.served import MEETING_SECONDS, ServedModel

# Servers that complete raw text as it is given, and the calls that they take at once.
_RAW_SERVERS = {"llamacpp": 4, "vllm": 128, "sglang": 128}
_OLLAMA_SMALLEST_CONTEXT = 2048


class OpenAIModel(ServedModel):
    chat = True

    def __init__(self, settings: Settings) -> None:
        named = f"{settings.model}@" if settings.model else ""
        self._base = settings.url if urlsplit(settings.url).path else f"{settings.url}/v1"
        super().__init__(settings, f"openai:{named}{settings.url}", self._base.removesuffix("/v1"))
        self._model = settings.model

    async def _meet(self) -> None:
        try:
            models = await self._gate.retry(self._list_models, min(self.timeout, MEETING_SECONDS))
        except (NotFound, Refused, BadKey):  # some keys may generate but not list
            models = {}
        if not self._model:
            if len(models) > 1:
                raise ModelSetupError(
                    f"say which model, as in openai:NAME@URL. It has: {', '.join(sorted(models))}."
                )
            self._model = next(iter(models), "default")
        card = models.get(self._model, {})
        if card.get("owned_by") in _RAW_SERVERS:
            self.chat, self.concurrency = False, _RAW_SERVERS[card["owned_by"]]
        self._weights = f"{self._base} {self._model} {card.get('root')} {card.get('meta')}"

    async def _list_models(self) -> dict[str, Any]:
        listing = await fetch_json(f"{self._base}/models", self.settings.headers())
        with reading_reply():
            cards = listing if isinstance(listing, list) else listing.get("data") or []
            return {card["id"]: card for card in cards}

    async def _send(self, request: Request) -> Reply:
        prompt = request.prompt
        route = "chat/completions" if prompt.chat else "completions"
        given = {"messages": prompt.messages()} if prompt.chat else {"prompt": prompt.text()}

        async def post(options: dict[str, Any]) -> Reply:
            body = {"model": self._model, **given, **options}
            answer = await fetch_json(f"{self._base}/{route}", self.settings.headers(), body)
            with reading_reply():
                reply = read_choice(answer, prompt.chat)
                if answer.get("system_fingerprint") == "fp_ollama":
                    await self._refuse_truncation(request, reply)
            return reply

        return await self._negotiate(openai_options(request), post)

    async def _refuse_truncation(self, request: Request, reply: Reply) -> None:
        """Ollama drops what does not fit and does not say so."""
        estimate = len(request.prompt.text().encode(errors="replace")) // 4
        needed = max(estimate, reply.prompt_tokens) + reply.completion_tokens
        if needed < _OLLAMA_SMALLEST_CONTEXT:
            return
        try:
            loaded = await fetch_json(f"{self._server}/api/ps", self.settings.headers())
        except NotFound:
            return
        for model in loaded["models"]:
            context = model.get("context_length", _OLLAMA_SMALLEST_CONTEXT)
            if model["name"] in (self._model, f"{self._model}:latest") and needed >= context:
                raise TooLong(f"Ollama keeps {context} tokens; raise OLLAMA_CONTEXT_LENGTH")
