"""`local:`, a model on this machine, run by llama.cpp."""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from covegraph.models.base import Prompt, Reply, Request
from covegraph.models.cache import cache_folder
from covegraph.models.failures import NoChatTemplate, TooLong
from covegraph.models.http import fetch_json
from covegraph.models.loop import per_process, run_async
from covegraph.models.names import Settings
from covegraph.models.providers import LLAMA_CPP_TEMPLATE
from covegraph.models.replies import THINK, TOP_TOKENS, read_logprobs
from covegraph.models.served import FEWEST_TOKENS, ServedModel
from covegraph.models.slots import Slots, shared_length
from covegraph.models.weights import fingerprint, locate
from covegraph.models.worker import Worker

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
CONTEXT = 8192  # tokens, shared by the slots


class Engine:
    """One llama.cpp server, on a loopback port with a random key."""

    def __init__(self) -> None:
        self.key = secrets.token_urlsafe()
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
        self.slots = Slots(self.post, slots, CONTEXT, folder, f"{weights} {version('xllamacpp')}")
        self._worker, self.weights = worker, weights

    async def post(self, route: str, body: object = None) -> Any:
        return await fetch_json(self.url + route, {"Authorization": f"Bearer {self.key}"}, body)

    async def render(self, prompt: Prompt) -> tuple[str, list[int]]:
        text = prompt.text()
        if prompt.chat:
            if not self._has_template:
                raise NoChatTemplate("its file has no chat template")
            turns = {
                "messages": prompt.messages(),
                "chat_template_kwargs": {"enable_thinking": False},
            }
            text = (await self.post("/apply-template", turns))["prompt"]
        body = {"content": text, "add_special": True, "parse_special": prompt.chat}
        return text, (await self.post("/tokenize", body))["tokens"]


class LocalModel(ServedModel):
    timeout = 1800.0  # a small CPU needs minutes for a long prompt
    concurrency = 4

    def __init__(self, settings: Settings) -> None:
        self._source = settings.model or DEFAULT_MODEL
        super().__init__(settings, f"local:{self._source}", server=f"local:{self._source}")

    async def endpoint(self) -> tuple[str, str]:
        """The engine's OpenAI-style base URL and its key. Ask again before each outside use."""

        async def lend() -> tuple[str, str]:
            await self._ready()
            engine = await self._engine()
            engine.slots.forget()
            return f"{engine.url}/v1", engine.key

        with self._named_errors():
            return await run_async(lend())

    async def _meet(self) -> None:
        engine = per_process((Engine, self._server), Engine)
        if engine.running:  # it keeps its weights even if the file is replaced
            self._weights = engine.weights
        else:
            self._path = await locate(self._source)
            self._weights = f"gguf {await asyncio.to_thread(fingerprint, self._path)}"

    async def _warm(self, request: Request) -> None:
        await self._engine()

    async def _engine(self) -> Engine:
        engine = per_process((Engine, self._server), Engine)
        if not engine.running:
            await self._gate.share(engine, lambda: self._start(engine))
            self._gate.reached = True  # from here on, a refused connection means a crash
        return engine

    async def _start(self, engine: Engine) -> None:
        await self._introduce()  # the file may have been replaced
        await engine.start(self._path, self._weights, self.settings.concurrency or self.concurrency)

    async def _send(self, request: Request) -> Reply:
        engine = await self._engine()  # started again if it has died
        text, tokens = await engine.render(request.prompt)
        room = min(request.max_tokens, engine.context - len(tokens) - 1)
        if room < min(request.max_tokens, FEWEST_TOKENS):
            raise TooLong(
                f"it has {len(tokens):,} tokens, and the context holds {engine.context:,}"
            )
        _, other = await engine.render(replace(request.prompt, input="§"))
        async with engine.slots.hold(tokens, shared_length(tokens, other), room) as slot:
            started = time.perf_counter()
            body = {
                "prompt": tokens,
                "id_slot": slot,
                "n_predict": room,
                "stop": request.stop,
                "temperature": request.temperature,
                "seed": request.sample,
                "n_probs": TOP_TOKENS if request.logprobs else 0,
            }
            result = await engine.post("/completion", body)
        opened = THINK if text.rstrip().endswith(THINK) else ""
        return Reply(
            text=opened + result["content"],
            finish="length" if result["stop_type"] == "limit" else "stop",
            prompt_tokens=len(tokens),
            completion_tokens=result["tokens_predicted"],
            tokens=read_logprobs({"content": result.get("completion_probabilities")}),
            chat=request.prompt.chat,
            seconds=time.perf_counter() - started,
        )
