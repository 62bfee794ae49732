"""What stands before every route: access, bounds, counting, and the end of abandoned work."""

import asyncio
import time
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from covegraph import limits
from covegraph.serve.access import refuse_strangers
from covegraph.serve.errors import ApiError, api_error
from covegraph.serve.metrics import Metrics

BODY_SECONDS = 30  # or a client that stalls would keep its place for ever
HUNG_UP = 499


@dataclass
class Admission:
    app: ASGIApp
    key: str | None
    places: int
    metrics: Metrics
    _running: set[object] = field(default_factory=set)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] == "/health":  # a load balancer has no key
            return await self.app(scope, receive, send)
        began, status = time.perf_counter(), HUNG_UP

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            refuse_strangers(Headers(scope=scope), self.key)
            run = self._in_a_place if scope["method"] == "POST" else self.app
            await run(scope, receive, noting_status)
        except Exception as error:
            failure = api_error(error)
            if status == HUNG_UP:
                await failure.response()(scope, receive, noting_status)
        finally:
            self.metrics.request(scope["path"], status, time.perf_counter() - began)

    async def _in_a_place(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self._running) >= self.places:
            message = f"The server is at its limit of {self.places} requests. Try again soon."
            raise ApiError(429, "overloaded", message)

        async def leaving_at_the_end(message: Message) -> None:
            if message["type"] == "http.response.body" and not message.get("more_body"):
                self._running.discard(place)  # or the client's next request could find it taken
            await send(message)

        self._running.add(place := object())
        try:
            with self.metrics.running.track_inprogress():
                if (body := await _body(scope, receive)) is not None:
                    await self._while_connected(body, scope, receive, leaving_at_the_end)
        finally:
            self._running.discard(place)

    async def _while_connected(
        self, body: bytes, scope: Scope, receive: Receive, send: Send
    ) -> None:
        replayed: asyncio.Queue[Message] = asyncio.Queue()
        replayed.put_nowait({"type": "http.request", "body": body})
        work = asyncio.ensure_future(self.app(scope, replayed.get, send))
        gone = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        finally:
            gone.cancel()
            work.cancel()
            await asyncio.wait([work])
        if not work.cancelled():
            work.result()


async def _body(scope: Scope, receive: Receive) -> bytes | None:
    """None if the client hangs up first."""
    body, announced = bytearray(), int(Headers(scope=scope).get("content-length", 0))
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while max(announced, len(body)) <= limits.REQUEST_BYTES:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return None
                body += message.get("body", b"")
                if not message.get("more_body") and len(body) <= limits.REQUEST_BYTES:
                    return bytes(body)
    except TimeoutError:
        raise ApiError(408, "timeout", f"The body took over {BODY_SECONDS} s to arrive.") from None
    raise ApiError(413, "too_large", f"The body is over {limits.REQUEST_BYTES:,} bytes. Send less.")
