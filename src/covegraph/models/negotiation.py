"""Finding out, from its refusals, which decoding settings a model takes."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from covegraph.models.base import Reply
from covegraph.models.failures import LimitRenamed, LimitTooLow, Refused

LOWEST_LIMIT = 16  # where there is one at all
_LIMITS = ("max_tokens", "max_completion_tokens")


class Negotiation:
    def __init__(self) -> None:
        self._limit_name = "max_tokens"
        self._lowest_limit = 0
        self._rejected: set[str] = set()

    async def send(
        self, options: dict[str, Any], post: Callable[[dict[str, Any]], Awaitable[Reply]]
    ) -> Reply:
        """Send the options that the model takes. The token limit is never left out."""
        suspects: set[str] = set()
        while True:
            sent = self._accepted(options, self._rejected | suspects)
            try:
                reply = await post(sent)
            except LimitRenamed:
                if "max_tokens" not in sent:
                    raise
                self._limit_name = "max_completion_tokens"
            except LimitTooLow:
                if not any(sent.get(name, LOWEST_LIMIT) < LOWEST_LIMIT for name in _LIMITS):
                    raise
                self._lowest_limit = LOWEST_LIMIT
            except Refused as error:
                words = re.findall(r"\w+", str(error).lower())
                named = [word for word in words if word in sent and word not in _LIMITS]
                if not named:
                    raise
                suspects.add(_setting(named[0], sent[named[0]]))
            else:
                # Only now is it known that they were the cause: an error may quote the prompt.
                self._rejected |= suspects
                return reply

    def _accepted(self, options: dict[str, Any], rejected: set[str]) -> dict[str, Any]:
        sent = {
            k: v for k, v in options.items() if v is not None and _setting(k, v) not in rejected
        }
        if "logprobs" not in sent:
            sent.pop("top_logprobs", None)
        if "stream" not in sent:
            sent.pop("stream_options", None)
        if "max_tokens" in sent:
            sent[self._limit_name] = max(sent.pop("max_tokens"), self._lowest_limit)
        return sent


def _setting(name: str, value: object) -> str:
    """A model that refuses one temperature may still take 0, without which it would sample."""
    return f"{name}={value}" if name == "temperature" else name
