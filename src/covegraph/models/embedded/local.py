"""`local:`, a model on this machine, run by llama.cpp."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path

from covegraph.models.base import Reply, Request
from covegraph.models.completion import Json, OnChoice, fetch_completion
from covegraph.models.embedded.engine import NO_THINKING, Engine
from covegraph.models.embedded.slots import shared_length
from covegraph.models.embedded.weights import fingerprint, locate
from covegraph.models.failures import Refused
from covegraph.models.loop import per_process, run_async
from covegraph.models.replies import THINK, TOP_TOKENS, read_logprobs
from covegraph.models.served import ServedModel
from covegraph.models.settings import Settings

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
REPLY = 2048  # tokens, for an app that sets no limit; the checks need the rest of the context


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
            await self._traffic.share(engine, lambda: self._start(engine))
            self._traffic.reached = True  # from here on, a refused connection means a crash
        return engine

    async def _start(self, engine: Engine) -> None:
        await self._introduce()  # the file may have been replaced
        await engine.start(self._path, self._weights, self.calls_at_once)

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
        if body.get("tools") and not engine.calls_tools:  # its calls would come out as text
            raise Refused("it cannot call tools. Leave out 'tools', or serve another --model.")
        _, tokens = await engine.render_chat(body)
        wanted = body.get("max_completion_tokens") or body.get("max_tokens")
        room = engine.room(tokens, wanted if isinstance(wanted, int) and wanted > 0 else REPLY)
        async with engine.slots.hold(tokens, 0, room) as slot:
            ours = NO_THINKING | body | {"id_slot": slot, "n_predict": room}
            url = f"{engine.url}/v1/chat/completions"
            # A template that turns thinking off may leave its last line break to the model.
            trimmed = hear and (lambda index, text: hear(index, text.lstrip("\n")))
            completion = await fetch_completion(url, engine.headers, ours, trimmed, self.timeout)
        message = completion["choices"][0]["message"]
        message["content"] = message.get("content") and message["content"].lstrip("\n")
        return completion
