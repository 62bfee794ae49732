"""`tgi:`, for Hugging Face's Text Generation Inference."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models.base import Prompt, Reply, Request
from covegraph.models.completion import STREAMED, Json, OnChoice, fetch_completion, post_prompt
from covegraph.models.failures import NotFound, StreamCut, from_body, reading_reply
from covegraph.models.http import connections, fetch, fetch_events, fetch_json
from covegraph.models.replies import TOP_TOKENS, openai_options, token
from covegraph.models.served import MEETING_SECONDS, ServedModel
from covegraph.models.settings import Settings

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
        self._always_samples = self._has_revision = False
        self._cold: dict[int, int] = {}  # calls that are computing each prefix; 0 once it is cached

    async def is_identified(self) -> bool:
        """With no revision, its name is only a folder's or a tokenizer's."""
        return await super().is_identified() and self._has_revision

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
                self._weights = f"{self._server} {named} {revision} {self._adapter}".rstrip()
                self._has_revision = bool(revision)

        with suppress(NotFound):  # a proxy may pass on only the routes that generate
            await self._traffic.retry(read_info, min(self.timeout, MEETING_SECONDS))
        # Only a restart changes a server's adapters, and a restart breaks its connections.
        if self._adapter and self._met_over != connections(self._server):
            await self._traffic.retry(self._refuse_unknown_adapter, self.timeout)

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
                await self._traffic.share((self, key), lambda: self._call(warm_up))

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
            parameters = {
                **({"adapter_id": adapter} if adapter else {}),
                "details": True,
                "max_new_tokens": request.max_tokens,
                "return_full_text": False,
                **options,
            }
            body = {"inputs": request.prompt.text(), "parameters": parameters, "stream": False}
            url, headers = f"{self._server}/generate", self.settings.headers()
            with reading_reply():
                if request.on_text:
                    with suppress(NotFound):  # a proxy may not pass that route on
                        output = await _streamed(f"{url}_stream", headers, body, request.on_text)
                        prompt_tokens = output["details"].get("input_length", 0)
                        return _read_generation(output, prompt_tokens, request.logprobs)
                data, told = await fetch(url, headers, body)
                prompt_tokens = int(told.get("x-prompt-tokens", 0))
                return _read_generation(json.loads(data), prompt_tokens, request.logprobs)

        # Any sampling setting turns sampling on, and a temperature of 0 is refused.
        sampling = {"temperature": request.temperature, "seed": request.sample}
        options = {
            "do_sample": bool(request.temperature),
            "stop": list(request.stop) or None,
            "top_n_tokens": TOP_TOKENS if request.logprobs else None,
            **(sampling if request.temperature else self._greedy(0)),
        }
        return await self._negotiate(options, post)


async def _streamed(
    url: str, headers: dict[str, str], body: Json, hear: Callable[[str], None]
) -> Json:
    """The last event, in the form of a whole reply."""
    text = ""
    output: Json = {}

    def add(event: Json) -> None:
        nonlocal text
        if error := event.get("error"):
            raise from_body(error)
        if event["generated_text"] is not None:
            output.update(event, details={"tokens": []} | event["details"])
        elif not event["token"]["special"]:
            text += event["token"]["text"]
            hear(text)

    await fetch_events(url, headers, body, add)
    if not output:
        raise StreamCut
    return output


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
