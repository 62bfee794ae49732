"""Fitting a reply: into the model's context, and after its reasoning."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from covegraph.errors import ModelError
from covegraph.models.base import Reply, Request
from covegraph.models.failures import NeedsRoom, TooLong
from covegraph.models.replies import certain_part, shows_thought, trim

Call = Callable[[Request], Awaitable[Reply]]

FEWEST_TOKENS = 16  # a prompt that leaves less room than this is too long


async def fitted(call: Call, request: Request, remedy: str) -> Reply:
    """Call the server, asking for a shorter reply if that is what it takes to fit."""
    while True:
        try:
            return await call(request)
        except TooLong as error:
            if request.max_tokens <= FEWEST_TOKENS:
                raise ModelError(
                    f"the prompt is too long for this model ({error}). "
                    f"Shorten the text, or {remedy}."
                ) from None
            request = replace(request, max_tokens=max(request.max_tokens // 2, FEWEST_TOKENS))


class Reasoning:
    """Learns whether one model reasons before it answers, and then leaves room for that."""

    def __init__(self) -> None:
        self._thinks = False

    async def answer(self, request: Request, call: Call, thinking_tokens: int) -> Reply:
        request = replace(request, on_text=self._trimming(request))
        if not self._thinks:
            with suppress(NeedsRoom):
                reply = await call(request)
                answer = trim(reply, request.stop)
                if not shows_thought(reply.text):
                    return answer
                self._thinks = True
                if answer.text and answer.finish == "stop":
                    return answer
            self._thinks = True
        # Stop text is left to `trim`, since reasoning may contain it.
        room = request.max_tokens + thinking_tokens
        with suppress(NeedsRoom):
            reply = await call(replace(request, max_tokens=room, stop=()))
            answer = trim(reply, request.stop)
            # Where the chat template opens the reasoning, an unfinished one shows no tag at all.
            if answer.text if shows_thought(reply.text) else answer.finish == "stop":
                return answer
        raise ModelError(
            "the model spent all its tokens thinking and gave no answer. "
            "Raise the step's max_tokens, or turn reasoning off on the server."
        )

    def _trimming(self, request: Request) -> Callable[[str], None] | None:
        if request.logprobs or (hear := request.on_text) is None:
            return None

        def hear_answer(text: str) -> None:
            if shows_thought(text) or not self._thinks:  # or the template opened the reasoning
                hear(certain_part(text, request.stop))

        return hear_answer
