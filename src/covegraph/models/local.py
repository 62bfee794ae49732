"""`local:`, a model on this machine, run by llama.cpp."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from covegraph.models.base import Prompt, Reply, Request
from covegraph.models.cache import cache_folder
from covegraph.models.completion import Json, OnChoice, fetch_completion
from covegraph.models.failures import Fault, NoChatTemplate, Refused, TooLong, from_body
from covegraph.models.http import fetch_events, fetch_json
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
REPLY = 2048  # tokens, for an app that sets no limit; the checks need the rest of the context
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
            raise Fault("the stream ended before the reply did")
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


class LocalModel(ServedModel):
    timeout = 1800.0  # a small CPU needs minutes for a long prompt
    concurrency = 4

    def __init__(self, settings: Settings) -> None:
        self._source = settings.model or DEFAULT_MODEL
        super().__init__(settings, f"local:{self._source}", server=f"local:{self._source}")
        self.public_name = Path(self._source).name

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
        room = engine.room(tokens, request.max_tokens)
        opened, on_text = THINK if text.rstrip().endswith(THINK) else "", request.on_text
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
            result = await engine.generate(body, on_text and (lambda said: on_text(opened + said)))
        return Reply(
            text=opened + result["content"],
            finish="length" if result["stop_type"] == "limit" else "stop",
            prompt_tokens=len(tokens),
            completion_tokens=result["tokens_predicted"],
            tokens=read_logprobs({"content": result.get("completion_probabilities")}),
            chat=request.prompt.chat,
            seconds=time.perf_counter() - started,
        )

    async def _pass_on(self, body: Json, hear: OnChoice | None) -> Json:
        engine = await self._engine()
        if body.get("n") not in (None, 1):
            raise Refused("the embedded model writes one choice. Leave out 'n'.")
        _, tokens = await engine.render_chat(body)
        wanted = body.get("max_completion_tokens") or body.get("max_tokens")
        room = engine.room(tokens, wanted if isinstance(wanted, int) and wanted > 0 else REPLY)
        async with engine.slots.hold(tokens, 0, room) as slot:
            ours = NO_THINKING | body | {"id_slot": slot, "n_predict": room}
            url = f"{engine.url}/v1/chat/completions"
            return await fetch_completion(url, engine.headers, ours, hear, self.timeout)
