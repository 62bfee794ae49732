"""`nli:`, a classifier dressed as a model, so that it is cached and traced like any other."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from covegraph.errors import CoveError, ModelSetupError
from covegraph.models.base import Model, Prompt, Reply, Request
from covegraph.models.embedded.manifest import downloaded
from covegraph.models.embedded.nli.batches import Batches
from covegraph.models.embedded.weights import fetched, folder_of
from covegraph.models.loop import background_loop, per_process, run_async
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

    def load_ahead(self) -> None:
        """It takes seconds, and can be done while the language model starts and drafts."""
        if os.getpid() not in self._batches:
            asyncio.run_coroutine_threadsafe(self._load_if_downloaded(), background_loop())

    async def _file(self) -> Path:
        async with per_process((Entailment, self.name), asyncio.Lock):  # one download for all calls
            try:
                self._path = self._path or await fetched("classifier", self.source)
            except ModelSetupError as error:
                raise ModelSetupError(f"{self.name}: {error}") from None
            return self._path

    async def _judge(self, prompt: Prompt) -> Reply:
        return await (await self._loaded()).judge(prompt.instruction, prompt.input)

    async def _load_if_downloaded(self) -> None:
        with suppress(CoveError):  # the first call meets it too, and reports it
            if downloaded(await asyncio.to_thread(folder_of, "classifier", self.source)):
                await self._loaded()

    async def _loaded(self) -> Batches:
        async with per_process((Batches, self.name), asyncio.Lock):
            if os.getpid() not in self._batches:
                self._batches[os.getpid()] = await asyncio.to_thread(_load, await self._file())
        return self._batches[os.getpid()]


def _load(file: Path) -> Batches:
    from covegraph.models.embedded.nli.classifier import Classifier  # slow to import

    return Batches(Classifier(file))
