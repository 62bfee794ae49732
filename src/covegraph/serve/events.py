"""A checked completion as server-sent events, each sentence as soon as it holds."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import partial

from covegraph.agents.conversation import KEY
from covegraph.agents.early import Early
from covegraph.agents.progress import Progress
from covegraph.errors import ModelError
from covegraph.models.completion import Json
from covegraph.runtime.streaming.tasks import discard
from covegraph.serve.errors import api_error
from covegraph.serve.proxy import Exchange

QUIET_SECONDS = 15  # after which a comment keeps proxies from closing the connection


class Events:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self._began = exchange, time.perf_counter()
        self._loop, self._proxy = asyncio.get_running_loop(), exchange.proxy
        self._queue: asyncio.Queue[Json | None] = asyncio.Queue()
        self._is_heard = self._has_text = False
        self._answering = asyncio.Event()
        self._early = {index: self._checker(index) for index in range(exchange.request.n or 1)}
        self._work = asyncio.create_task(self._run())
        self._work.add_done_callback(self._end)

    async def begin(self) -> None:
        """Waits for the model's first word, so that an early failure gets its HTTP status."""
        await self._answering.wait()
        if self._work.done():
            self._work.result()

    async def lines(self) -> AsyncIterator[str]:
        while (line := await self._next_line()) is not None:
            yield line
        try:
            self._work.result()
        except Exception as error:
            self._proxy.metrics.broken.inc()
            yield _line(api_error(error).body)
        else:
            yield "data: [DONE]\n\n"

    def close(self) -> None:
        discard(self._work)

    async def _next_line(self) -> str | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(QUIET_SECONDS):
                event = await self._queue.get()
                return None if event is None else _line(event)
        return ": checking\n\n"

    def _checker(self, index: int) -> Early:
        self._queue.put_nowait(self._chunk(index, {"role": "assistant", "content": ""}))
        send, exchange = partial(self._send, index), self._exchange
        verifier, history, given = self._proxy.verifier, exchange.history, exchange.evidence
        return Early(verifier, history, send, self._loop, {}, Progress(), given)

    def _hear(self, index: int, draft: str) -> None:
        """Called on the models' thread."""
        if not self._is_heard:
            self._is_heard = True
            self._loop.call_soon_threadsafe(self._answering.set)
        if early := self._early.get(index):
            early.release.hear(draft)

    def _send(self, index: int, text: str) -> None:
        if not self._has_text:
            self._has_text = True
            self._proxy.metrics.first_text.observe(time.perf_counter() - self._began)
        self._queue.put_nowait(self._chunk(index, {"content": text}))

    async def _run(self) -> None:
        drafted = await self._proxy.model.relay(self._exchange.request.for_upstream(), self._hear)
        for event in self._ending(await self._exchange.checked(drafted, self._early)):
            self._queue.put_nowait(event)

    def _ending(self, completion: Json) -> Iterator[Json]:
        for choice in completion["choices"]:
            index, message = choice["index"], dict(choice["message"])
            text, sent = message.pop("content", None) or "", self._early[index].release.sent
            if not text.startswith(sent):
                raise ModelError("The answer did not go on from what had been sent. Ask again.")
            if rest := text[len(sent) :]:
                self._send(index, rest)
            if calls := message.get("tool_calls"):  # a client joins their pieces by index
                message["tool_calls"] = [call | {"index": at} for at, call in enumerate(calls)]
            if others := {name: value for name, value in message.items() if name != "role"}:
                yield self._chunk(index, others)
            last = self._chunk(index, {}, choice["finish_reason"])
            yield last | {KEY: choice.get(KEY, completion[KEY])}
        if usage := completion.get("usage"):
            yield self._chunk(0, {}) | {"choices": [], "usage": usage}

    def _chunk(self, index: int, delta: Json, finish: str | None = None) -> Json:
        head = {"object": "chat.completion.chunk", "model": self._proxy.model.public_name}
        choice = {"index": index, "delta": delta, "finish_reason": finish}
        return self._exchange.head | head | {"choices": [choice]}

    def _end(self, _: object) -> None:
        for early in self._early.values():
            early.close()
        self._queue.put_nowait(None)
        self._answering.set()


def _line(event: Json) -> str:
    return f"data: {json.dumps(event)}\n\n"
