"""The llama.cpp server behind `local:`."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from covegraph.models.base import Prompt
from covegraph.models.cache import cache_folder
from covegraph.models.completion import Json
from covegraph.models.embedded.slots import Slots
from covegraph.models.embedded.worker import Worker
from covegraph.models.failures import NoChatTemplate, StreamCut, TooLong, from_body
from covegraph.models.fitting import FEWEST_TOKENS
from covegraph.models.http import fetch_events, fetch_json
from covegraph.models.providers import LLAMA_CPP_TEMPLATE

CONTEXT = 8192  # tokens, shared by the slots
NO_THINKING: Json = {"chat_template_kwargs": {"enable_thinking": False}}


class Engine:
    """One llama.cpp server, on a loopback port with a random key."""

    def __init__(self) -> None:
        self.key = secrets.token_urlsafe()
        self.headers = {"Authorization": f"Bearer {self.key}"}
        self.url = self.weights = ""
        self._worker: Worker | None = None

    @property
    def running(self) -> bool:
        return self._worker is not None and self._worker.alive

    async def start(self, path: Path, weights: str, slots: int) -> None:
        if self._worker:
            self._worker.blame_processor()
        folder = cache_folder() / "prefixes"
        with suppress(OSError):  # a read-only cache costs only speed
            await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
        settings = {"key": self.key, "slots": slots, "context": CONTEXT, "prefixes": str(folder)}
        worker = await asyncio.to_thread(Worker, "serve", path=str(path), **settings)
        try:
            self.url = await worker.result()
            properties = await self.post("/props")
        except BaseException:
            worker.stop()
            raise
        self.context: int = properties["default_generation_settings"]["n_ctx"]
        self._has_template = properties["chat_template"] != LLAMA_CPP_TEMPLATE
        self.calls_tools: bool = properties["chat_template_caps"]["supports_tool_calls"]
        self.slots = Slots(self.post, slots, CONTEXT, folder, f"{weights} {version('xllamacpp')}")
        self._worker, self.weights = worker, weights

    async def post(self, route: str, body: object = None) -> Any:
        return await fetch_json(self.url + route, self.headers, body)

    async def generate(self, body: Json, hear: Callable[[str], None] | None) -> Json:
        if hear is None:
            return dict(await self.post("/completion", body))
        result: Json = {"content": ""}

        def add(piece: Json) -> None:
            if error := piece.get("error"):
                raise from_body(error)
            result.update(piece, content=result["content"] + piece["content"])
            hear(result["content"])

        await fetch_events(f"{self.url}/completion", self.headers, body | {"stream": True}, add)
        if not result.get("stop"):
            raise StreamCut
        return result

    async def render_chat(self, body: Json) -> tuple[str, list[int]]:
        if not self._has_template:
            raise NoChatTemplate("its file has no chat template")
        text = (await self.post("/apply-template", NO_THINKING | body))["prompt"]
        return text, await self._tokens(text, is_chat=True)

    async def render(self, prompt: Prompt) -> tuple[str, list[int]]:
        if prompt.chat:
            return await self.render_chat({"messages": prompt.messages()})
        return prompt.text(), await self._tokens(prompt.text(), is_chat=False)

    def room(self, tokens: list[int], wanted: int) -> int:
        """For the reply."""
        room = min(wanted, self.context - len(tokens) - 1)
        if room < min(wanted, FEWEST_TOKENS):
            raise TooLong(f"it has {len(tokens):,} tokens, and the context holds {self.context:,}")
        return room

    async def _tokens(self, text: str, is_chat: bool) -> list[int]:
        body = {"content": text, "add_special": True, "parse_special": is_chat}
        return list((await self.post("/tokenize", body))["tokens"])
