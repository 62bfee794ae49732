"""A strict stand-in for a TGI server, on a real loopback socket.

    with StandIn(lambda prompt: " Paris", gpu=True) as server:
        model = connect(f"tgi:{server.url}")     # or f"openai:{server.url}"

As a process of its own, it prints its address and serves until stopped (counters at /stats):

    python -m tests.standin --gpu --respond package.module:function

It follows TGI's router where that differs from TGI's OpenAPI file. A token is a word, a sign or a
line break. For chat, `respond` gets the turns' contents joined by blank lines.
"""

import argparse
import asyncio
import json
import math
import pkgutil
import random
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass

from aiohttp import web

REQUEST_SECONDS, PROMPT_TOKEN_SECONDS, OUTPUT_TOKEN_SECONDS = 0.020, 0.0002, 0.025
FAULTS = ("429", "500", "502", "drop", "stall", "malformed", "cut-off")
END = "</s>"


def tokenize(text):
    return re.findall(r" ?\w+| ?[^\w\s]|\s", text)


@dataclass
class Call:
    """One request to a generating route."""

    path: str
    headers: dict
    body: dict
    prompt: str = ""
    fault: str | None = None
    sampled: bool = False
    cancelled: bool = False


@dataclass
class Generation:
    tokens: list  # of (text, logprob, {text: logprob})
    finish: str
    prompt_tokens: int

    @property
    def text(self):
        return "".join(text for text, _, _ in self.tokens if text != END)


class Rejected(Exception):
    def __init__(self, message, status=422, kind="validation"):
        prefix = "Input validation error: " if kind == "validation" else ""
        self.status, self.body = status, {"error": prefix + message, "error_type": kind}


class StandIn:
    """`respond(prompt)` gives text, or (token, logprob) pairs. It may be async, and may raise.

    `faults` is a list, used up one per request (None for no fault; "restart" is one too).
    `fault_rate` fails that share of requests with one of `fault_kinds`, by a seeded draw.
    With `gpu`, replies take a GPU server's time. Prompts are read one after another, as on one
    device, and a prompt enters the prefix cache when its request ends.
    """

    def __init__(
        self,
        respond=lambda prompt: " Paris",
        *,
        key=None,
        gpu=False,
        delay=0.0,
        logprob=-0.1,
        faults=(),
        fault_rate=0.0,
        fault_kinds=FAULTS,
        seed=0,
        max_concurrent_requests=128,
        max_input_tokens=8191,
        max_total_tokens=8192,
        pages=None,
        keep_log=True,
        port=0,
    ):
        self.respond, self.key, self.gpu, self.delay, self.logprob = (
            respond,
            key,
            gpu,
            delay,
            logprob,
        )
        self.faults, self.fault_rate, self.fault_kinds = list(faults), fault_rate, fault_kinds
        self.keep_log, self.port = keep_log, port
        self.info = {
            "model_id": "stand-in/llama",
            "model_sha": "0" * 40,
            "model_pipeline_tag": "text-generation",
            "max_concurrent_requests": max_concurrent_requests,
            "max_best_of": 2,
            "max_stop_sequences": 4,
            "max_input_tokens": max_input_tokens,
            "max_total_tokens": max_total_tokens,
            "max_client_batch_size": 4,
            "validation_workers": 2,
            "router": "text-generation-router",
            "version": "3.3.7",
        }
        self.pages = pages or {}  # more JSON to GET, by path
        self.fingerprint = "3.3.7-native"
        self.redirect_to = "/"  # for a fault such as "307"
        self.in_flight = 0
        self._random = random.Random(seed)
        self._device_free_at = 0.0
        self.reset()

    def reset(self):
        """Clear the log, the counters and the prefix cache."""
        self.log = []
        self.counts = Counter()  # requests, prompt_tokens, uncached_tokens, output_tokens
        self.peak_in_flight = 0
        self._prefixes = {}
        self._first = self._last = None
        self._area = 0.0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def prompts(self):
        return [call.prompt for call in self.log]

    @property
    def mean_in_flight(self):
        """Averaged over time, from the first request's start to the last one's end."""
        return self._area / (self._last - self._first) if self._area else 0.0

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._listen())
        return self

    def __exit__(self, *_):
        self._run(self._shut_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def restart(self, seconds=0.3):
        """Drop every connection, refuse new ones for a while, and come back with a cold cache."""
        self._run(self._restart(seconds))

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _listen(self):
        app = web.Application(client_max_size=2_000_000)
        pages = {"/health": {}, "/info": self.info, "/v1/models": self._models(), **self.pages}
        for path, page in pages.items():
            app.router.add_get(path, self._json(page.copy))
        app.router.add_get("/stats", self._json(self._stats))
        for path in (
            "/",
            "/generate",
            "/generate_stream",
            "/v1/completions",
            "/v1/chat/completions",
        ):
            app.router.add_post(path, self._handle)
        self._runner = web.AppRunner(
            app, handler_cancellation=True, access_log=None, shutdown_timeout=0.01
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    async def _close(self):
        for connection in self._runner.server.connections if self._runner.server else ():
            if connection.transport:
                connection.transport.abort()
        await self._runner.cleanup()

    async def _shut_down(self):
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await self._close()

    async def _restart(self, seconds):
        await self._close()
        self._prefixes = {}
        await asyncio.sleep(seconds)
        await self._listen()

    def _json(self, make):
        async def handle(request):
            return web.json_response(make())

        return handle

    def _models(self):
        name = self.info["model_id"]
        return {"object": "list", "data": [{"id": name, "object": "model", "owned_by": name}]}

    def _stats(self):
        flight = {"peak_in_flight": self.peak_in_flight, "mean_in_flight": self.mean_in_flight}
        return {**self.counts, **flight}

    def _count_in_flight(self, change):
        now = time.monotonic()
        self._first = self._first or now
        self._area += self.in_flight * (now - (self._last or now))
        self._last, self.in_flight = now, self.in_flight + change
        self.peak_in_flight = max(self.peak_in_flight, self.in_flight)

    async def _handle(self, request):
        try:
            body = await request.json()
        except ValueError:
            return web.Response(status=400, text="Failed to parse the request body as JSON")
        call = Call(request.path, {k.lower(): v for k, v in request.headers.items()}, body)
        self.counts["requests"] += 1
        if self.keep_log:
            self.log.append(call)
        if self.key and call.headers.get("authorization") != f"Bearer {self.key}":
            return web.Response(status=401)
        if self.faults:
            call.fault = self.faults.pop(0)
        elif self._random.random() < self.fault_rate:
            call.fault = self._random.choice(self.fault_kinds)
        streaming = call.path == "/generate_stream" or (
            body.get("stream") and call.path != "/generate"
        )
        try:
            if call.fault == "429" or self.in_flight >= self.info["max_concurrent_requests"]:
                raise Rejected("Model is overloaded", 429, "overloaded")
            if call.fault:
                return await self._misbehave(request, call.fault)
            route = {"/v1/completions": self._completions, "/v1/chat/completions": self._chat}
            return await route.get(call.path, self._native)(call, streaming)
        except Rejected as error:
            if not streaming:
                return web.json_response(error.body, status=error.status)
            openai = {"error": {"message": error.body["error"], "http_status_code": 422}}
            return _events([openai if call.path.startswith("/v1") else error.body])
        except asyncio.CancelledError:
            call.cancelled = True
            raise

    async def _misbehave(self, request, fault):
        if fault == "500":
            raise Rejected("Incomplete generation", 500, "incomplete_generation")
        if fault.isdecimal():
            headers = {"Location": self.redirect_to}
            return web.Response(status=int(fault), text="<html>No</html>", headers=headers)
        if fault == "malformed":
            return web.Response(text=self._random.choice(['{"generated_te', "{}", "[]", "null"]))
        if fault == "cut-off":
            request.transport.write(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"generated')
        if fault == "restart":
            self._restarting = asyncio.create_task(self._restart(0.3))
        elif fault != "stall":
            request.transport.close()
        await asyncio.Event().wait()

    async def _native(self, call, streaming):
        given = call.body.get("parameters", {"do_sample": True})
        parameters = {name: value for name, value in given.items() if value is not None}
        result = await self._generate(call, call.body.get("inputs"), parameters)
        echo = parameters.get("return_full_text", call.path == "/")
        text = (call.prompt if echo else "") + result.text
        tokens = [_token(text, logprob) for text, logprob, _ in result.tokens]
        details = {
            "finish_reason": result.finish,
            "generated_tokens": len(tokens),
            "seed": parameters.get("seed", 1) if call.sampled else None,
        }
        if streaming:
            events = [
                {"index": at, "token": token, "generated_text": None, "details": None}
                for at, token in enumerate(tokens, 1)
            ]
            details["input_length"] = result.prompt_tokens
            events[-1].update(generated_text=text, details=details)
            return _events(events)
        details.update(prefill=[], tokens=tokens)
        if count := parameters.get("top_n_tokens"):
            tops = [list(top.items())[:count] for _, _, top in result.tokens]
            details["top_tokens"] = [[_token(*pair) for pair in top] for top in tops]
        reply = {
            "generated_text": text,
            **({"details": details} if parameters.get("details") else {}),
        }
        headers = {
            "x-prompt-tokens": str(result.prompt_tokens),
            "x-generated-tokens": str(len(tokens)),
        }
        return web.json_response([reply] if call.path == "/" else reply, headers=headers)

    async def _completions(self, call, streaming):
        prompts = call.body.get("prompt")
        prompts = prompts if isinstance(prompts, list) else [prompts]
        if len(prompts) > self.info["max_client_batch_size"]:
            raise Rejected("Number of prompts exceeds the maximum allowed batch size of 4")
        parameters = {**_from_openai(call.body), "decoder_input_details": not streaming}
        results = await asyncio.gather(*(self._generate(call, p, parameters) for p in prompts))
        choices = [
            {"index": at, "text": result.text, "logprobs": None, "finish_reason": _finish(result)}
            for at, result in enumerate(results)
        ]
        return self._openai_reply("text_completion", choices, results, streaming)

    async def _chat(self, call, streaming):
        body = call.body
        prompt = "\n\n".join(str(turn["content"]) for turn in body.get("messages", ()))
        result = await self._generate(call, prompt, _from_openai(body))
        entries = [
            {
                "token": text,
                "logprob": logprob,
                "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()][
                    : body.get("top_logprobs") or 0
                ],
            }
            for text, logprob, top in result.tokens
        ]
        choice = {
            "index": 0,
            "delta" if streaming else "message": {"role": "assistant", "content": result.text},
            "logprobs": {"content": entries} if body.get("logprobs") else None,
            "finish_reason": _finish(result),
        }
        kind = "chat.completion.chunk" if streaming else "chat.completion"
        return self._openai_reply(kind, [choice], [result], streaming)

    def _openai_reply(self, kind, choices, results, streaming):
        read, written = sum(r.prompt_tokens for r in results), sum(len(r.tokens) for r in results)
        reply = {
            "object": kind,
            "id": "",
            "created": 0,
            "model": self.info["model_id"],
            "system_fingerprint": self.fingerprint,
            "choices": choices,
            "usage": {
                "prompt_tokens": read,
                "completion_tokens": written,
                "total_tokens": read + written,
            },
        }
        return _events([reply], end="data: [DONE]\n\n") if streaming else web.json_response(reply)

    async def _generate(self, call, prompt, parameters):
        call.prompt = prompt
        read = tokenize(prompt or "")
        limit = self._validate(read, parameters)
        call.sampled = (
            bool(parameters.get("do_sample"))
            or any(parameters.get(name, 1) != 1 for name in ("temperature", "top_p", "typical_p"))
            or "top_k" in parameters
        )
        self._count_in_flight(+1)
        try:
            reply = self.respond(prompt)
            reply = await reply if asyncio.iscoroutine(reply) else reply
            result = self._decode(reply, limit, parameters.get("stop", ()), len(read))
            uncached = len(read)
            if self.gpu and not parameters.get("decoder_input_details"):
                uncached = max(1, len(read) - self._cached(read))
            self.counts.update(
                prompt_tokens=len(read), uncached_tokens=uncached, output_tokens=len(result.tokens)
            )
            await asyncio.sleep(self.delay + self._gpu_seconds(uncached, len(result.tokens)))
            if self.gpu:
                self._remember(read)
            return result
        finally:
            self._count_in_flight(-1)

    def _validate(self, read, parameters):
        """The token limit of a request that TGI would accept."""
        rules = {
            "temperature": (lambda v: v > 0, "must be strictly positive"),
            "repetition_penalty": (lambda v: v > 0, "must be strictly positive"),
            "top_k": (lambda v: v > 0, "must be strictly positive"),
            "max_new_tokens": (lambda v: v > 0, "must be strictly positive"),
            "top_p": (lambda v: 0 < v < 1, "must be > 0.0 and < 1.0"),
            "typical_p": (lambda v: 0 < v < 1, "must be > 0.0 and < 1.0"),
            "frequency_penalty": (lambda v: -2 <= v <= 2, "must be >= -2.0 and <= 2.0"),
            "top_n_tokens": (lambda v: 0 <= v <= 5, "must be >= 0 and <= 5"),
            "best_of": (lambda v: 0 < v <= 2, "must be > 0 and <= 2"),
            "seed": (lambda v: 0 <= v < 2**64, "must be an unsigned integer"),
            "truncate": (lambda v: 0 < v <= self.info["max_input_tokens"], "is out of range"),
            "stop": (
                lambda v: isinstance(v, list) and len(v) <= 4,
                "supports up to 4 stop sequences",
            ),
        }
        for name, (allowed, rule) in rules.items():
            if name in parameters and not allowed(parameters[name]):
                raise Rejected(f"`{name}` {rule}. Given: {parameters[name]}")
        if not read:
            raise Rejected("`inputs` cannot be empty")
        total, most = self.info["max_total_tokens"], self.info["max_input_tokens"]
        limit = parameters.get("max_new_tokens", total - len(read))
        if len(read) + min(limit, 1024) > total:
            raise Rejected(
                f"`inputs` tokens + `max_new_tokens` must be <= {total}. "
                f"Given: {len(read)} `inputs` tokens and {limit} `max_new_tokens`"
            )
        if len(read) > most:
            raise Rejected(f"`inputs` must have less than {most} tokens. Given: {len(read)}")
        return min(limit, total - len(read))

    def _decode(self, reply, limit, stops, prompt_tokens):
        """Stop text stays in the reply, and is noticed only at the end of a token."""
        pairs = [(t, self.logprob) for t in tokenize(reply)] if isinstance(reply, str) else reply
        tokens, text = [], ""
        for piece, logprob, *top in [*pairs, (END, self.logprob)]:
            rest = math.log(max(1 - math.exp(logprob), 1e-9) / 4)
            others = {f" other{n}": min(rest, logprob) for n in range(4)}
            tokens.append((piece, logprob, top[0] if top else {piece: logprob, **others}))
            text += piece
            if len(tokens) >= limit:
                return Generation(tokens, "length", prompt_tokens)
            if any(text.endswith((stop, stop + "\n")) for stop in stops):
                return Generation(tokens, "stop_sequence", prompt_tokens)
        return Generation(tokens, "eos_token", prompt_tokens)

    def _gpu_seconds(self, uncached, written):
        if not self.gpu:
            return 0.0
        now = time.monotonic()
        self._device_free_at = max(now, self._device_free_at) + uncached * PROMPT_TOKEN_SECONDS
        return self._device_free_at - now + REQUEST_SECONDS + written * OUTPUT_TOKEN_SECONDS

    def _cached(self, tokens):
        node = self._prefixes
        for at, token in enumerate(tokens):
            if (node := node.get(token)) is None:
                return at
        return len(tokens)

    def _remember(self, tokens):
        node = self._prefixes
        for token in tokens:
            node = node.setdefault(token, {})


def _token(text, logprob):
    return {"id": 0, "text": text, "logprob": logprob, "special": text == END}


def _finish(result):
    return "stop" if result.finish == "eos_token" else result.finish


def _from_openai(body):
    parameters = {
        "do_sample": body.get("temperature") != 0,
        "temperature": body.get("temperature") or None,
        "max_new_tokens": body.get("max_tokens", body.get("max_completion_tokens")),
        "top_n_tokens": body.get("top_logprobs"),
        **{name: body.get(name) for name in ("top_p", "stop", "seed", "frequency_penalty")},
    }
    return {name: value for name, value in parameters.items() if value is not None}


def _events(events, end=""):
    text = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + end
    return web.Response(text=text, content_type="text/event-stream")


def main():
    parser = argparse.ArgumentParser(description="Serve the TGI stand-in until stopped.")
    parser.add_argument("--respond", type=pkgutil.resolve_name, default=lambda prompt: " Paris")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--delay", type=float, default=0.0)
    parser.add_argument("--fault-rate", type=float, default=0.0)
    parser.add_argument("--port", type=int, default=0)
    with StandIn(keep_log=False, **vars(parser.parse_args())) as server:
        print(server.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
