"""`tgi:`, for Hugging Face's Text Generation Inference, through `huggingface_hub`'s client."""

import asyncio
import json
import re
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, Self

from huggingface_hub import AsyncInferenceClient, constants

from covegraph.errors import ModelError
from covegraph.models.base import Reply, Request
from covegraph.models.failures import NotFound, reading_reply
from covegraph.models.http import fetch, fetch_json
from covegraph.models.names import Settings
from covegraph.models.replies import TOP_TOKENS, openai_options, read_choice, token
from covegraph.models.served import MEETING_SECONDS, ServedModel

# A warm-up takes about as long as 1,000 characters of prompt. It has to save well over that.
WORTH_WARMING = 4000
GATHER_SECONDS = 0.005  # for the calls of one fan-out to arrive
REMEMBERED_PREFIXES = 1000


class TgiModel(ServedModel):
    def __init__(self, settings: Settings) -> None:
        base = re.sub(r"/(generate|v1|v1/chat/completions)$", "", settings.url)
        super().__init__(settings, f"tgi:{settings.url}", server=base)
        self._max_stops = 4
        self._cold: dict[int, int] = {}  # calls that are computing each prefix; 0 once it is cached

    async def _meet(self) -> None:
        async def read_info() -> None:
            info = await fetch_json(f"{self._server}/info", self.settings.headers())
            with reading_reply():
                self.concurrency = info.get("max_concurrent_requests", self.concurrency)
                self._max_stops = info.get("max_stop_sequences", self._max_stops)
                self._weights = f"{self._server} {info.get('model_id')} {info.get('model_sha')}"

        with suppress(NotFound):  # a proxy may pass on only the routes that generate
            await self._gate.retry(read_info, min(self.timeout, MEETING_SECONDS))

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
        reply = await (self._chat(request) if request.prompt.chat else self._generate(request))
        if (key := _prefix_key(request)) in self._cold:
            self._cold[key] = 0
        return reply

    async def _chat(self, request: Request) -> Reply:
        async def post(options: dict[str, Any]) -> Reply:
            with _Call(f"{self._server}/v1", self.settings) as call, reading_reply():
                messages = request.prompt.messages()
                model = self.settings.model or "tgi"  # any other name is a LoRA adapter's
                return read_choice(
                    await call.chat_completion(messages, model=model, **options), True
                )

        return await self._negotiate(openai_options(request), post)

    async def _generate(self, request: Request) -> Reply:
        async def post(options: dict[str, Any]) -> Reply:
            with _Call(f"{self._server}/generate", self.settings) as call, reading_reply():
                await call.text_generation(
                    request.prompt.text(),
                    details=True,
                    return_full_text=False,
                    max_new_tokens=request.max_tokens,
                    adapter_id=self.settings.model or None,
                    **options,
                )
                return _read_generation(call.generation, call.prompt_tokens, request.logprobs)

        # Any sampling setting turns sampling on, and a temperature of 0 is refused.
        sampling = {"temperature": request.temperature, "seed": request.sample}
        options = {
            "do_sample": bool(request.temperature),
            "stop": list(request.stop) or None,
            "top_n_tokens": TOP_TOKENS if request.logprobs else None,
            **(sampling if request.temperature else {}),
        }
        return await self._negotiate(options, post)


class _Call(AsyncInferenceClient):
    """Hugging Face's client for one request, sent over our connections.

    Its own allow only 100 calls at once, follow redirects, fail when HF_HUB_OFFLINE is set, and
    carry the user's HF_TOKEN to any address.
    """

    def __init__(self, url: str, settings: Settings) -> None:
        super().__init__(url, provider="hf-inference", token="unused")
        self._settings = settings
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
        data, headers = await fetch(url, self._settings.headers(), body)
        self.prompt_tokens = int(headers.get("x-prompt-tokens", 0))
        if not url.endswith("/generate"):
            return data
        # The client would make an object of every token, which is a fifth of a call's CPU.
        self.generation = json.loads(data)
        return b'{"generated_text": ""}'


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
