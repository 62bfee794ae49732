"""`nli:`, a classifier dressed as a model, so that it is cached and traced like any other."""

import asyncio
import os
from pathlib import Path
from typing import Any

from covegraph.errors import ModelSetupError
from covegraph.models.base import Model, Prompt, Reply, Request
from covegraph.models.embedded.nli.batches import Batches
from covegraph.models.embedded.weights import fetched
from covegraph.models.loop import per_process, run_async
from covegraph.models.registry import open_model
from covegraph.models.settings import Settings

DEFAULT = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"


class Entailment(Model):
    """Takes the source as a prompt's instruction, and the statement as its input."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.source = settings, settings.model or DEFAULT
        self.name = f"nli:{self.source}"
        self._path: Path | None = None
        self._batches: dict[int, Batches] = {}  # by process

    def __reduce__(self) -> tuple[Any, ...]:
        return open_model, (self.settings,)

    async def identity(self) -> str:
        return f"nli {(await run_async(self._file())).parent.name}"

    async def complete(self, request: Request) -> Reply:
        if request.max_tokens:
            raise ModelSetupError(f"{self.name} classifies, and cannot write. Give it as --judge.")
        return await run_async(self._judge(request.prompt))

    async def _file(self) -> Path:
        async with per_process((Entailment, self.name), asyncio.Lock):  # one download for all calls
            try:
                self._path = self._path or await fetched("classifier", self.source)
            except ModelSetupError as error:
                raise ModelSetupError(f"{self.name}: {error}") from None
            return self._path

    async def _judge(self, prompt: Prompt) -> Reply:
        async with per_process((Batches, self.name), asyncio.Lock):
            if os.getpid() not in self._batches:
                self._batches[os.getpid()] = await asyncio.to_thread(_load, await self._file())
        return await self._batches[os.getpid()].judge(prompt.instruction, prompt.input)


def _load(file: Path) -> Batches:
    from covegraph.models.embedded.nli.classifier import Classifier  # slow to import

    return Batches(Classifier(file))
