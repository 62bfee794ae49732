"""Tells a verifier that is down from one that merely could not decide."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from covegraph.agents.chat import ChatCove
from covegraph.errors import CoveError, ModelError, ModelSetupError
from covegraph.models import Model, Reply, Request, connect


class VerifierOutage(CoveError):
    """A call to the verifying model failed for good, so the reply was not checked."""


class Required(Model):
    """A model whose failure stops the run.

    A graph survives a failed call by leaving its claim unverified. Agents keep unverified text,
    so an outage would let every draft through unnoticed.
    """

    def __init__(self, model: Any) -> None:
        # Going through the chat interface would lose the logprobs.
        self.model = model.served if isinstance(model, ChatCove) else connect(model)
        self.name = self.model.name

    async def complete(self, request: Request) -> Reply:
        with _as_outage():
            return await self.model.complete(request)

    @property
    def calls_at_once(self) -> int:
        return self.model.calls_at_once

    def beside(self, other: Model) -> Model:
        return other if isinstance(other, Required) else Required(other)

    async def identity(self) -> str:
        with _as_outage():
            return await self.model.identity()

    async def is_identified(self) -> bool:
        with _as_outage():
            return await self.model.is_identified()


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except (ModelError, ModelSetupError) as error:
        raise VerifierOutage(f"The reply could not be verified. {error}") from error
