"""Everything about calling a model that does not depend on which server runs it."""

import re
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models.base import Model, Reply, Request
from covegraph.models.failures import NoChatTemplate, Refused, TooLong
from covegraph.models.gate import Gate
from covegraph.models.loop import per_process, run_async
from covegraph.models.names import Settings, open_model
from covegraph.models.replies import shows_thought, trim

THINKING_TOKENS = 4096  # added to the limit of a model that is seen to reason
MEETING_SECONDS = 10.0  # for a server to describe itself
FEWEST_TOKENS = 16  # a prompt that leaves less room than this is too long


class ServedModel(Model):
    """A back end supplies `_send`, which makes one attempt, and may supply `_meet`."""

    timeout = 120.0
    concurrency = 16
    chat = False

    def __init__(self, settings: Settings, name: str, server: str) -> None:
        self.settings = settings
        self.name = self._weights = name
        self.timeout = settings.timeout or self.timeout
        self._server = server
        self._secrets = settings.secrets()
        self._met = False
        self._thinks = False
        self._has_template = True
        self._rejected: set[str] = set()

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return open_model, (self.settings,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    async def complete(self, request: Request) -> Reply:
        with self._named_errors():
            return await run_async(self._complete(request))

    async def identity(self) -> str:
        with self._named_errors():
            await run_async(self._ready())
        return f"{self._weights} {'chat' if self.chat else 'raw'}"

    @abstractmethod
    async def _send(self, request: Request) -> Reply:
        """Make one attempt, as chat if `request.prompt.chat`. The reply may be untrimmed."""

    async def _meet(self) -> None:
        """Learn `_weights`, and the defaults for `chat` and `concurrency`, from the server."""

    async def _warm(self, request: Request) -> None:
        """Get the server ready for this request, outside its deadline."""

    @property
    def _gate(self) -> Gate:
        return per_process((Gate, self._server), Gate)

    async def _ready(self) -> None:
        if not self._met:
            try:
                await self._gate.share(self, self._meet)
            except ModelError as error:
                raise ModelSetupError(str(error)) from None
            if self.settings.mode:
                self.chat = self.settings.mode == "chat"
            self._met = True

    async def _complete(self, request: Request) -> Reply:
        await self._ready()
        self._gate.limit = self.settings.concurrency or self._gate.limit or self.concurrency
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
        key = object() if request.temperature else (self, replace(request, sample=0))
        return await self._gate.share(key, lambda: self._answer(request))

    async def _answer(self, request: Request) -> Reply:
        await self._warm(request)
        if not self._thinks:
            reply = await self._fitted(request)
            answer = trim(reply, request.stop)
            if not shows_thought(reply.text):
                return answer
            self._thinks = True
            if answer.text and answer.finish == "stop":
                return answer
        # Stop text is left to `trim`, since reasoning may contain it.
        room = request.max_tokens + THINKING_TOKENS
        reply = await self._fitted(replace(request, max_tokens=room, stop=()))
        answer = trim(reply, request.stop)
        # Where the chat template opens the reasoning, an unfinished one shows no tag at all.
        thought, cut_off = shows_thought(reply.text), answer.finish == "length"
        if (thought and not answer.text) or (cut_off and not thought):
            raise ModelError(
                "the model spent all its tokens thinking and gave no answer. "
                "Raise the step's max_tokens, or turn reasoning off on the server."
            )
        return answer

    async def _fitted(self, request: Request) -> Reply:
        """Call the server, asking for a shorter reply if that is what it takes to fit."""
        while True:
            try:
                return await self._call(request)
            except TooLong as error:
                if request.max_tokens <= FEWEST_TOKENS:
                    raise ModelError(
                        f"the prompt is too long for this model ({error}). "
                        "Shorten the text, or use a model with a longer context."
                    ) from None
                request = replace(request, max_tokens=max(request.max_tokens // 2, FEWEST_TOKENS))

    async def _call(self, request: Request) -> Reply:
        async def attempt() -> Reply:
            started = time.perf_counter()
            reply = await self._send(request)
            return reply if reply.seconds else replace(reply, seconds=time.perf_counter() - started)

        async with self._gate.turn():
            return await self._gate.retry(attempt, self.timeout)

    async def _negotiate(
        self, options: dict[str, Any], send: Callable[[dict[str, Any]], Awaitable[Reply]]
    ) -> Reply:
        """Send the options that this model takes, and remember any that it rejects."""
        while True:
            sent = {k: v for k, v in options.items() if v is not None and k not in self._rejected}
            if "logprobs" not in sent:
                sent.pop("top_logprobs", None)
            if "max_tokens" in self._rejected and "max_tokens" in options:
                sent["max_completion_tokens"] = options["max_tokens"]
            try:
                return await send(sent)
            except Refused as error:
                named = [word for word in re.findall(r"\w+", str(error)) if word in sent]
                if not named or named[0] == "max_completion_tokens":
                    raise
                self._rejected.add(named[0])

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        """Say which model failed, and drop any key that the server echoed."""
        try:
            yield
        except (ModelError, ModelSetupError) as error:
            kind = ModelError if isinstance(error, ModelError) else ModelSetupError
            message = str(error)
            for secret in self._secrets:
                if len(secret) > 3:  # hiding a placeholder such as "x" would garble the message
                    message = message.replace(secret, "***")
            if len(message) > 500:
                message = f"{message[:350]} ... {message[-120:]}"
            error.args = (message,)
            raise kind(f"{self.name}: {message}") from None
