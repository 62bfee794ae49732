"""Everything about calling a model that does not depend on which server runs it."""

import logging
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any, Self

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models.base import Model, Reply, Request
from covegraph.models.completion import Json, OnChoice, relayed
from covegraph.models.failures import (
    NoChatTemplate,
    NotFound,
    Refused,
    TooLong,
)
from covegraph.models.fitting import Reasoning, fitted
from covegraph.models.http import connections
from covegraph.models.loop import per_process, run_async
from covegraph.models.negotiation import Negotiation
from covegraph.models.registry import open_model
from covegraph.models.replies import certain_part
from covegraph.models.settings import Settings
from covegraph.models.traffic import Traffic

MEETING_SECONDS = 10.0  # for a server to describe itself
RELAY_SECONDS = 1800.0
MAX_CHANGES = 3  # of the model, during one call


class ServedModel(Model):
    """A back end supplies `_send`, which makes one attempt, and may supply `_meet`."""

    timeout = 120.0
    chat = False
    thinking_tokens = 4096  # added to the limit of a model that is seen to reason
    for_more_room = "use a model with a longer context"
    trusted_seconds = 10.0  # how long its identity is taken on trust while no connection breaks

    def __init__(self, settings: Settings, name: str, server: str) -> None:
        self.settings = settings
        self.name = self._weights = name
        self.public_name = settings.model or "default"  # for an app's users, so with no address
        self.timeout = settings.timeout or self.timeout
        self._server = server
        self._secrets = settings.secrets()
        self._identity = ""  # as of the last meeting
        self._met_at: float | None = None
        self._met_over: object = None  # the connections at that time
        self._forget_habits()

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return open_model, (self.settings,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def calls_at_once(self) -> int:
        return self.settings.concurrency or self.concurrency

    async def complete(self, request: Request) -> Reply:
        with self._named_errors():
            return await run_async(self._complete(request))

    async def identity(self) -> str:
        with self._named_errors():
            return await run_async(self._identify())

    async def is_identified(self) -> bool:
        if not self._identity:
            await self.identity()
        return self._weights != self.name

    async def relay(self, body: Json, hear: OnChoice | None = None) -> Json:
        """The completion for an app's own chat request, in OpenAI's form. It may be streamed."""
        listen = hear and (lambda index, text: hear(index, certain_part(text, ())))
        with self._named_errors():
            return await run_async(self._relay(body, listen))

    @abstractmethod
    async def _send(self, request: Request) -> Reply:
        """Make one attempt, as chat if `request.prompt.chat`. The reply may be untrimmed."""

    async def _pass_on(self, body: Json, hear: OnChoice | None) -> Json:
        """Make one attempt at `relay`."""
        raise ModelSetupError("it takes no requests in OpenAI's form. Name a server, or local:.")

    async def _meet(self) -> None:
        """Learn `_weights`, and the defaults for `chat` and `concurrency`, from the server.

        It is called again whenever the server may have changed. While `_weights` is only the
        name, replies are not cached.
        """

    async def _warm(self, request: Request) -> None:
        """Get the server ready for this request, outside its deadline."""

    @property
    def _traffic(self) -> Traffic:
        return per_process((Traffic, self._server), Traffic)

    def _forget_habits(self) -> None:
        self._reasoning = Reasoning()
        self._has_template = True
        self._negotiation = Negotiation()

    async def _ready(self) -> None:
        if self._met_at is None:
            await self._traffic.share(self, self._introduce)

    async def _identify(self) -> str:
        """Who the server is now. It is asked only if it may have changed."""
        if (
            self._met_at is None
            or time.monotonic() - self._met_at >= self.trusted_seconds
            or (self.trusted_seconds < inf and self._met_over != connections(self._server))
        ):
            await self._traffic.share(self, self._introduce)
        return self._identity

    async def _introduce(self) -> None:
        self._met_at = None  # until this succeeds
        try:
            await self._meet()
        except ModelError as error:
            raise (ModelError if self._identity else ModelSetupError)(str(error)) from None
        if self.settings.mode or self.settings.prefers_chat:
            self.chat = self.settings.mode != "raw"
        identity = f"{self._weights} {'chat' if self.chat else 'raw'}"
        if self._identity not in ("", identity):
            logging.getLogger("covegraph").warning("%s now runs another model.", self.name)
            self._forget_habits()
            self._traffic.limit = self.calls_at_once
        self._identity = identity
        self._met_at, self._met_over = time.monotonic(), connections(self._server)

    async def _complete(self, request: Request) -> Reply:
        """If the model changed during a call, either may have answered, so it is made again."""
        for _ in range(MAX_CHANGES):
            await self._ready()
            asked = self._identity
            try:
                reply = await self._as_chat_or_raw(request)
            except (NotFound, Refused):
                if await self._identify() == asked:
                    raise
            else:
                if await self._identify() == asked:
                    return replace(reply, identity=asked)
        raise ModelSetupError("the model at this address keeps changing. Name one server's own.")

    async def _relay(self, body: Json, hear: OnChoice | None) -> Json:
        async def attempt() -> Json:
            return relayed(await self._pass_on(body, hear), self.public_name)

        await self._ready()
        # An app may ask for a long reply. A stream's only deadline is for its next piece.
        deadline = None if body.get("stream") else self.settings.timeout or RELAY_SECONDS
        async with self._turn():
            return await self._traffic.retry(attempt, deadline)

    def _turn(self) -> AbstractAsyncContextManager[None]:
        self._traffic.limit = self.settings.concurrency or self._traffic.limit or self.concurrency
        return self._traffic.turn()

    async def _as_chat_or_raw(self, request: Request) -> Reply:
        if self._has_template and (self.chat or request.prompt.chat):
            try:
                chat = replace(request.prompt, chat=True)
                return await self._shared(replace(request, prompt=chat, stop=()))
            except NoChatTemplate:
                if self.settings.mode == "chat":
                    raise ModelSetupError("it has no chat template. Leave out mode=chat.") from None
                self._has_template = False
        return await self._shared(replace(request, prompt=replace(request.prompt, chat=False)))

    async def _shared(self, request: Request) -> Reply:
        same = self, self._identity, replace(request, sample=0)
        key = object() if request.temperature else same
        return await self._traffic.share(key, lambda: self._answer(request))

    async def _answer(self, request: Request) -> Reply:
        await self._warm(request)
        call = partial(fitted, self._call, remedy=self.for_more_room)
        return await self._reasoning.answer(request, call, self.thinking_tokens)

    async def _call(self, request: Request) -> Reply:
        async def attempt() -> Reply:
            started = time.perf_counter()
            reply = await self._send(request)
            return reply if reply.seconds else replace(reply, seconds=time.perf_counter() - started)

        async with self._turn():
            return await self._traffic.retry(attempt, self.timeout)

    async def _negotiate(
        self, options: dict[str, Any], send: Callable[[dict[str, Any]], Awaitable[Reply]]
    ) -> Reply:
        return await self._negotiation.send(options, send)

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        """Say which model failed, and drop any key that the server echoed."""
        try:
            yield
        except (ModelError, ModelSetupError) as error:
            kinds = TooLong, Refused, ModelError, ModelSetupError
            kind = next(kind for kind in kinds if isinstance(error, kind))
            message = str(error)
            for secret in self._secrets:
                if len(secret) > 3:  # hiding a placeholder such as "x" would garble the message
                    message = message.replace(secret, "***")
            if len(message) > 500:
                message = f"{message[:350]} ... {message[-120:]}"
            error.args = (message,)
            raise kind(f"{self.name}: {message}") from None
