"""`ChatOllama` and `OllamaLLM`, which by themselves let Ollama drop the start of a long prompt."""

import asyncio
from contextlib import suppress
from typing import Any

from covegraph.models.backends.langchain.errors import failure
from covegraph.models.backends.langchain.internals import address, ollama_adding, ollama_request
from covegraph.models.backends.langchain.model import LangChainModel
from covegraph.models.backends.ollama import FOR_MORE_ROOM, KEEP_WHOLE, Ollama
from covegraph.models.failures import BadKey, NotFound
from covegraph.models.loop import per_process
from covegraph.models.providers import OLLAMA
from covegraph.models.served import MEETING_SECONDS
from covegraph.models.settings import Settings
from covegraph.models.traffic import Traffic


class LangChainOllama(LangChainModel):
    concurrency = OLLAMA.concurrency
    for_more_room = FOR_MORE_ROOM
    trusted_seconds = 0.0  # a pull breaks no connection

    def __init__(self, model: Any, settings: Settings) -> None:
        super().__init__(model, settings)
        self._described = self._weights
        self._server = address(self._runnable).rstrip("/")
        self._ollama = Ollama(self._ask, self._bound.get("model", self._runnable.model))
        self._runnable = ollama_adding(self._runnable, KEEP_WHOLE)

    @property
    def _traffic(self) -> Traffic:
        return per_process((Traffic, self._server), Traffic)

    async def is_identified(self) -> bool:
        if not self._identity:
            await self.identity()
        return self._weights != self._described

    async def _meet(self) -> None:
        digest = ""
        with suppress(NotFound, BadKey):  # a proxy may pass on only the routes that generate
            digest = await self._traffic.retry(self._ollama.digest, MEETING_SECONDS)
        self._weights = f"{self._described} {digest}".rstrip()

    async def _ask(self, route: str, body: object) -> Any:
        request, method = ollama_request(self._runnable), "POST" if body else "GET"
        try:
            reply = await asyncio.to_thread(
                request, method, route, json=body, timeout=MEETING_SECONDS
            )
            return reply.json()
        except Exception as error:
            raise failure(error) from None
