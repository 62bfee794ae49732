"""The one interface between graphs and models."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Prompt:
    """A rendered template, ready to become raw few-shot text or chat turns."""

    input: str
    instruction: str = ""
    examples: tuple[tuple[str, str], ...] = ()  # (input, reply)
    cue: str = ""  # what introduces a reply in raw text, such as "A:"
    chat: bool = False  # use the chat template even on a server that completes raw text

    def prefix(self) -> str:
        """The fixed start of `text()`, which a server can cache."""
        shots = [f"{self._cued(given)} {reply}" for given, reply in self.examples]
        return "".join(f"{part}\n\n" for part in [self.instruction, *shots] if part)

    def text(self) -> str:
        return self.prefix() + self._cued(self.input)

    def messages(self) -> list[dict[str, str]]:
        turns = [("system", self.instruction)] if self.instruction else []
        for given, reply in self.examples:
            turns += [("user", given), ("assistant", reply)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", self.input)]]

    def _cued(self, given: str) -> str:
        return f"{given}\n{self.cue}" if self.cue else given


@dataclass(frozen=True)
class Request:
    prompt: Prompt
    max_tokens: int = 256
    # Where a raw completion ends. A chat turn ends by itself, and may open with a remark and a
    # blank line, so chat is not stopped early.
    stop: tuple[str, ...] = ()
    temperature: float = 0.0  # 0 is greedy
    sample: int = 0  # tells repeated samples of one prompt apart, and seeds them
    logprobs: bool = False
    # A model that can stream calls this, from any thread, with all the reply so far. The reply
    # starts again if the call has to. Others ignore it, and so does a request for logprobs.
    on_text: Callable[[str], None] | None = None


@dataclass(frozen=True)
class Token:
    text: str
    logprob: float
    top: dict[str, float] = field(default_factory=dict)  # the likeliest tokens here, up to 5


@dataclass(frozen=True)
class Reply:
    text: str  # without stop text or reasoning
    finish: Literal["stop", "length"] = "stop"
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tokens: tuple[Token, ...] = ()  # those of `text`; empty where the server has no logprobs
    chat: bool = False  # the prompt went as `messages()`, not as `text()`
    seconds: float = 0.0  # at the server, without time spent queueing; kept by the cache
    cached: bool = False
    identity: str = field(default="", compare=False)  # of the model that gave it, if it says


class Model(ABC):
    """Completes prompts. Making one loads nothing and contacts nobody."""

    name: str  # for people and traces, so never a key
    concurrency = 16

    @abstractmethod
    async def complete(self, request: Request) -> Reply:
        """Answer one request, from any event loop. Cancelling this cancels the request.

        Raises `ModelError` if this call failed for good, and `ModelSetupError` if all will.
        """

    async def identity(self) -> str:
        """What decides the replies, for cache keys: the weights, not only the address."""
        return self.name

    async def is_identified(self) -> bool:
        """Whether `identity` tells this model from every other. If not, it is never cached."""
        return True

    def load_ahead(self) -> None:  # noqa: B027  (most have nothing to load)
        """A run has begun that may call it. It may start loading, but returns at once."""

    def beside(self, other: "Model") -> "Model":
        """Another model of the same run. A wrapper, such as a cache, wraps that one too."""
        return other

    @property
    def calls_at_once(self) -> int:
        """What its server allows, which is known once the server has been met."""
        return self.concurrency

    @property
    def classifies(self) -> bool:
        """Whether it is an NLI classifier, which judges and cannot write."""
        return self.name.startswith("nli:")
