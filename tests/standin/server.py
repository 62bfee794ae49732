"""The server: its socket, its counters and its faults."""

import asyncio
import json
import random
import threading
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from tests.standin import router, wire
from tests.standin.gpu import OUTPUT_TOKEN_SECONDS, Gpu
from tests.standin.router import Rejected

FAULTS = ("429", "500", "502", "drop", "stall", "malformed", "cut-off")
IN_MID_STREAM = ("500", "malformed", "cut-off")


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


class StandIn:
    """`respond(prompt)` gives text, or (token, logprob) pairs. It may be async, and may raise.

    `faults` is a list, used up one per request (None for no fault; "restart" is one too).
    `fault_rate` fails that share of requests with one of `fault_kinds`, by a seeded draw.
    With `gpu`, replies take a GPU server's time. `llamacpp` plays TGI's back end of that name.
    `adapters` has a `respond` for each. `before_event(call, events_left)` can hold up a stream.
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
        chat_template=True,
        llamacpp=False,
        adapters=None,
        before_event=None,
        pages=None,
        keep_log=True,
        port=0,
    ):
        self.respond, self.adapters, self.logprob = respond, adapters or {}, logprob
        self.key, self.chat_template = key, chat_template
        self.gpu, self.delay, self.before_event = gpu, delay, before_event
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
        if llamacpp:
            self.info |= {"max_best_of": 0, "max_stop_sequences": 0}
        self.pages = pages or {}  # more JSON to GET, by path
        self.redirect_to = "/"  # for a fault such as "307"
        self.in_flight = 0
        self._random = random.Random(seed)
        self.reset()

    def reset(self):
        """Clear the log, the counters and the prefix cache."""
        self.log = []
        self.counts = Counter()  # requests, prompt_tokens, uncached_tokens, output_tokens
        self.peak_in_flight = 0
        self._device = Gpu()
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
        self._device = Gpu()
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
        if "chat" in call.path and not self.chat_template:
            error = Rejected("Template error: template not found", kind="template_error")
            return web.json_response(error.body, status=error.status)
        try:
            if call.fault == "429" or self.in_flight >= self.info["max_concurrent_requests"]:
                raise Rejected("Model is overloaded", 429, "overloaded")
            if call.fault and not (streaming and call.fault in IN_MID_STREAM):
                return await self._misbehave(request, call.fault)
            return await self._answer(request, call, streaming)
        except Rejected as error:
            if not streaming:
                return web.json_response(error.body, status=error.status)
            return await self._stream(request, call, [wire.error_event(error, call)], pause=0)
        except (asyncio.CancelledError, ConnectionError):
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

    async def _answer(self, request, call, streaming):
        parameters = self._read(call)
        read = router.tokenize(call.prompt or "")
        limit = router.validate(self.info, read, parameters)
        self._count_in_flight(+1)
        try:
            result = await self._generate(call, read, limit, parameters)
            uncached = len(read)
            # Unstreamed, /v1/completions asks for the prompt's logprobs, which bypasses the cache.
            if self.gpu and (streaming or call.path != "/v1/completions"):
                uncached = max(1, len(read) - self._device.cached(read))
            self.counts.update(
                prompt_tokens=len(read), uncached_tokens=uncached, output_tokens=len(result.tokens)
            )
            pause = OUTPUT_TOKEN_SECONDS if self.gpu else 0
            wait = self.delay + (self._device.reading_seconds(uncached) if self.gpu else 0)
            await asyncio.sleep(wait + (0 if streaming else pause * len(result.tokens)))
            if streaming:
                events = self._format(call, parameters, streaming)(result, call)
                response = await self._stream(request, call, events, pause)
            else:
                reply = self._format(call, parameters, streaming)(result, call)
                headers = {"x-prompt-tokens": str(len(read))}
                response = web.json_response(
                    [reply] if call.path == "/" else reply, headers=headers
                )
            if self.gpu:
                self._device.remember(read)
            return response
        finally:
            self._count_in_flight(-1)

    def _read(self, call):
        """Sets the call's prompt, and returns its parameters under TGI's own names."""
        body = call.body
        if call.path.startswith("/v1"):
            turns = "\n\n".join(str(turn["content"]) for turn in body.get("messages", ()))
            prompt = body.get("prompt", turns)
            call.prompt = prompt[0] if isinstance(prompt, list) else prompt
            return router.from_openai(body)
        call.prompt, given = body.get("inputs"), body.get("parameters", {"do_sample": True})
        return {name: value for name, value in given.items() if value is not None}

    async def _generate(self, call, read, limit, parameters):
        call.sampled = router.samples(self.info, parameters)
        reply = self.adapters.get(parameters.get("adapter_id"), self.respond)(call.prompt)
        reply = await reply if asyncio.iscoroutine(reply) else reply
        result = router.decode(reply, self.logprob, limit, parameters.get("stop", ()), len(read))
        if router.is_llamacpp(self.info) and not call.sampled:  # the one token left is certain
            result.tokens = [(text, 0.0, {}) for text, _, _ in result.tokens]
        return result

    def _format(self, call, parameters, streaming):
        if not call.path.startswith("/v1"):
            native = wire.generation_events if streaming else wire.generation
            return partial(native, parameters=parameters)
        head = {"id": "", "created": 0, "model": self.info["model_id"]}
        head["system_fingerprint"] = "3.3.7-native"
        return partial(wire.openai_events if streaming else wire.openai_reply, head=head)

    async def _stream(self, request, call, events, pause):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        began, lines = time.monotonic(), [json.dumps(each, ensure_ascii=False) for each in events]
        if call.fault in IN_MID_STREAM:
            lost = wire.error_event(Rejected("Incomplete generation", 500, "generation"), call)
            ending = {"500": [json.dumps(lost)], "malformed": ['{"tok'], "cut-off": []}
            lines[len(lines) // 2 :] = ending[call.fault]
        if call.path.startswith("/v1") and call.fault != "cut-off":
            lines.append("[DONE]")
        for at, line in enumerate(lines):
            await asyncio.sleep(began + min(at + 1, len(events)) * pause - time.monotonic())
            if self.before_event:
                await self.before_event(call, len(lines) - at)
            await response.write(f"data: {line}\n\n".encode())
        return response
