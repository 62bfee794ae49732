"""`tgi:`, for Hugging Face's Text Generation Inference, through `huggingface_hub`'s client."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

from huggingface_hub import AsyncInferenceClient, constants

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models.base import Prompt, Reply, Request
from covegraph.models.completion import STREAMED, Json, OnChoice, fetch_completion, post_prompt
from covegraph.models.failures import Fault, NotFound, from_body, reading_reply
from covegraph.models.http import connections, fetch, fetch_events, fetch_json
from covegraph.models.names import Settings
from covegraph.models.replies import TOP_TOKENS, openai_options, token
from covegraph.models.served import MEETING_SECONDS, ServedModel

# A warm-up takes about as long as 1,000 characters of prompt. It has to save well over that.
WORTH_WARMING = 4000
GATHER_SECONDS = 0.005  # for the calls of one fan-out to arrive
REMEMBERED_PREFIXES = 1000
ONLY_THE_LIKELIEST = 1e-6  # as `top_p`
PROBE = Request(Prompt("Once upon a time,"), max_tokens=8, logprobs=True)


class TgiModel(ServedModel):
    def __init__(self, settings: Settings) -> None:
        base = re.sub(r"/(generate|v1|v1/chat/completions)$", "", settings.url)
        super().__init__(settings, f"tgi:{settings.url}", server=base)
        self._max_stops = 4
        self._adapter = settings.model
        self._always_samples = False
        self._cold: dict[int, int] = {}  # calls that are computing each prefix; 0 once it is cached

    async def _meet(self) -> None:
        async def read_info() -> None:
            info = await fetch_json(f"{self._server}/info", self.settings.headers())
            with reading_reply():
                self.concurrency = info.get("max_concurrent_requests", self.concurrency)
                self._max_stops = info.get("max_stop_sequences", self._max_stops)
                # The mark of the llama.cpp back end, which does not name itself.
                self._always_samples = info.get("max_best_of") == 0
                named, revision = info.get("model_id"), info.get("model_sha")
                self._adapter = "" if self.settings.model in ("tgi", named) else self.settings.model
                self.public_name = self._adapter or str(named)
                # With no revision, the name is a folder's or a tokenizer's, and says too little.
                weights = f"{self._server} {named} {revision} {self._adapter}".rstrip()
                self._weights = weights if revision else self.name

        with suppress(NotFound):  # a proxy may pass on only the routes that generate
            await self._gate.retry(read_info, min(self.timeout, MEETING_SECONDS))
        # Only a restart changes a server's adapters, and a restart breaks its connections.
        if self._adapter and self._met_over != connections(self._server):
            await self._gate.retry(self._refuse_unknown_adapter, self.timeout)

    async def _refuse_unknown_adapter(self) -> None:
        """TGI lists no adapters, and runs the base model for a name that it does not know."""
        adapted, base = [await self._generate(PROBE, name) for name in (self._adapter, "")]
        if adapted == base:
            raise ModelSetupError(
                f"the server seems to have no adapter '{self._adapter}': it gives the base "
                "model's very logprobs. Use a name from its --lora-adapters, or leave the name out."
            )

    async def _warm(self, request: Request) -> None:
        """TGI caches a prompt only when its request ends, so a cold fan-out computes each anew."""
        prefix, key = request.prompt.prefix(), _prefix_key(request)
        if not prefix or self._cold.get(key) == 0:
            return
        if len(self._cold) > REMEMBERED_PREFIXES:
            self._cold.clear()
        self._cold[key] = self._cold.get(key, 0) + 1
        await asyncio.sleep(GATHER_SECONDS)
        if (self._cold.get(key, 0) - 1) * len(prefix) >= WORTH_WARMING:
            warm_up = Request(replace(request.prompt, input="."), max_tokens=1)
            with suppress(ModelError):
                await self._gate.share((self, key), lambda: self._call(warm_up))

    async def _send(self, request: Request) -> Reply:
        request = replace(request, stop=request.stop[: self._max_stops])
        if self._always_samples:  # it reports logprobs after sampling, when one token is left
            request = replace(request, logprobs=False)
        route = self._chat if request.prompt.chat else self._generate
        reply = await route(request, self._adapter)
        if (key := _prefix_key(request)) in self._cold:
            self._cold[key] = 0
        return reply

    def _greedy(self, temperature: float) -> dict[str, float]:
        is_needed = self._always_samples and not temperature
        return {"top_p": ONLY_THE_LIKELIEST} if is_needed else {}

    async def _chat(self, request: Request, adapter: str) -> Reply:
        url, headers = f"{self._server}/v1/chat/completions", self.settings.headers()
        options = openai_options(request) | self._greedy(request.temperature)
        post = partial(post_prompt, url, headers, adapter or "tgi", request)
        return await self._negotiate(options | (STREAMED if request.on_text else {}), post)

    async def _pass_on(self, body: Json, hear: OnChoice | None) -> Json:
        url, headers = f"{self._server}/v1/chat/completions", self.settings.headers()
        ours = body | {"model": self._adapter or "tgi"}
        return await fetch_completion(url, headers, ours, hear, self.timeout)

    async def _generate(self, request: Request, adapter: str) -> Reply:
        async def post(options: dict[str, Any]) -> Reply:
            with _Call(f"{self._server}/generate", self.settings, request) as call, reading_reply():
                await call.text_generation(
                    request.prompt.text(),
                    details=True,
                    return_full_text=False,
                    max_new_tokens=request.max_tokens,
                    adapter_id=adapter or None,
                    **options,
                )
                return _read_generation(call.generation, call.prompt_tokens, request.logprobs)

        # Any sampling setting turns sampling on, and a temperature of 0 is refused.
        sampling = {"temperature": request.temperature, "seed": request.sample}
        options = {
            "do_sample": bool(request.temperature),
            "stop": list(request.stop) or None,
            "top_n_tokens": TOP_TOKENS if request.logprobs else None,
            **(sampling if request.temperature else self._greedy(0)),
        }
        return await self._negotiate(options, post)


class _Call(AsyncInferenceClient):
    """Hugging Face's client for one request, sent over our connections.

    Its own allow only 100 calls at once, follow redirects, fail when HF_HUB_OFFLINE is set, and
    carry the user's HF_TOKEN to any address.
    """

    def __init__(self, url: str, settings: Settings, request: Request) -> None:
        super().__init__(url, provider="hf-inference", token="unused")
        self._settings, self._hear = settings, request.on_text
        self._building = ExitStack()
        self.prompt_tokens = 0
        self.generation: Any = None

    def __enter__(self) -> Self:
        # Building a request contacts the Hub unless telemetry is off, and the switch is global.
        # It is put back before anything is awaited, so the host's own choice stands.
        switch = "HF_HUB_DISABLE_TELEMETRY"
        self._building.callback(setattr, constants, switch, getattr(constants, switch))
        setattr(constants, switch, True)
        return self

    def __exit__(self, *_: object) -> None:
        self._building.close()

    async def _inner_post(self, request_parameters: Any, *, stream: bool = False) -> Any:
        self._building.close()
        url, body = request_parameters.url, request_parameters.json
        if self._hear:
            with suppress(NotFound):  # a proxy may not pass that route on
                await self._stream(f"{url}_stream", body, self._hear)
        if self.generation is None:
            data, headers = await fetch(url, self._settings.headers(), body)
            self.prompt_tokens = int(headers.get("x-prompt-tokens", 0))
            self.generation = json.loads(data)
        # The client would make an object of every token, which is a fifth of a call's CPU.
        return b'{"generated_text": ""}'

    async def _stream(self, url: str, body: Json, hear: Callable[[str], None]) -> None:
        text = ""

        def add(event: Json) -> None:
            nonlocal text
            if error := event.get("error"):
                raise from_body(error)
            if event["generated_text"] is not None:
                self.prompt_tokens = event["details"].get("input_length", 0)
                self.generation = event | {"details": {"tokens": []} | event["details"]}
            elif not event["token"]["special"]:
                text += event["token"]["text"]
                hear(text)

        await fetch_events(url, self._settings.headers(), body, add)
        if self.generation is None:
            raise Fault("the stream ended before the reply did")


def _prefix_key(request: Request) -> int:
    return hash(replace(request.prompt, input=""))


def _read_generation(output: Any, prompt_tokens: int, logprobs: bool) -> Reply:
    details = output["details"]
    tops = details.get("top_tokens") or [[]] * len(details["tokens"])
    tokens = (
        token(each["text"], each["logprob"], [(other["text"], other["logprob"]) for other in top])
        for each, top in zip(details["tokens"], tops, strict=False)
        if not each["special"]
    )
    return Reply(
        text=output["generated_text"],
        finish="length" if details["finish_reason"] == "length" else "stop",
        prompt_tokens=prompt_tokens,
        completion_tokens=details["generated_tokens"],
        tokens=tuple(tokens) if logprobs else (),
    )
