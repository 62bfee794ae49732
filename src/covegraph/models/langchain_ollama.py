"""`ChatOllama` and `OllamaLLM`, which by themselves let Ollama drop the start of a long prompt."""

import asyncio
import copy
from contextlib import suppress
from typing import Any

from covegraph.models.failures import BadKey, NotFound
from covegraph.models.gate import Gate
from covegraph.models.langchain import LangChainModel
from covegraph.models.langchain_errors import failure
from covegraph.models.langchain_identity import address
from covegraph.models.loop import per_process
from covegraph.models.names import Settings
from covegraph.models.ollama import FOR_MORE_ROOM, KEEP_WHOLE, Ollama
from covegraph.models.providers import OLLAMA
from covegraph.models.served import MEETING_SECONDS


class LangChainOllama(LangChainModel):
    concurrency = OLLAMA.concurrency
    for_more_room = FOR_MORE_ROOM
    trusted_seconds = 0.0  # a pull breaks no connection

    def __init__(self, model: Any, settings: Settings) -> None:
        super().__init__(model, settings)
        self._described = self._weights
        self._server = address(self._runnable).rstrip("/")
        self._ollama = Ollama(self._ask, self._bound.get("model", self._runnable.model))
        self._runnable = self._runnable.model_copy()
        self._runnable._async_client = _keeping_whole(self._runnable._async_client)

    @property
    def _gate(self) -> Gate:
        return per_process((Gate, self._server), Gate)

    async def is_identified(self) -> bool:
        if not self._identity:
            await self.identity()
        return self._weights != self._described

    async def _meet(self) -> None:
        digest = ""
        with suppress(NotFound, BadKey):  # a proxy may pass on only the routes that generate
            digest = await self._gate.retry(self._ollama.digest, MEETING_SECONDS)
        self._weights = f"{self._described} {digest}".rstrip()

    async def _ask(self, route: str, body: object) -> Any:
        """Through the model's own client, which has its key and its certificates."""
        request, method = self._runnable._client._request_raw, "POST" if body else "GET"
        try:
            reply = await asyncio.to_thread(
                request, method, route, json=body, timeout=MEETING_SECONDS
            )
            return reply.json()
        except Exception as error:
            raise failure(error) from None


def _keeping_whole(theirs: Any) -> Any:
    """The client has no argument for these settings, so they are added to what it posts."""

    async def request(*arguments: Any, json: dict[str, Any], **keywords: Any) -> Any:
        return await theirs._request(*arguments, json=json | KEEP_WHOLE, **keywords)

    ours = copy.copy(theirs)
    ours._request = request
    return ours
