"""Checks a reply's sentences as they come, by the same choices that will be made for all of it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import Context
from functools import cached_property
from typing import Any, Protocol

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig

from covegraph.agents import conversation, outcome
from covegraph.agents.graphs import Graphs
from covegraph.agents.progress import Progress
from covegraph.agents.tool_results import depend_on_reply
from covegraph.errors import ModelError
from covegraph.results import Inputs, Source
from covegraph.runtime.callbacks import early_config
from covegraph.runtime.compiler import preview
from covegraph.runtime.loaded import origin
from covegraph.runtime.state import Compiled
from covegraph.runtime.streaming.ahead import AHEAD, Ahead
from covegraph.runtime.streaming.release import Release
from covegraph.runtime.streaming.tasks import discard_soon
from covegraph.text.tasks import stays_prose


class Choices(Protocol):
    """What a `Verifier` will do with the whole reply."""

    graphs: Graphs
    follow_up: Compiled
    on_refuted: outcome.OnRefuted
    on_unsupported: outcome.OnUnsupported


class Early:
    """Give `release.hear` the draft as it grows, and then give this to `Verifier.verify`."""

    def __init__(
        self,
        verifier: Choices,
        history: Sequence[BaseMessage],
        send: Callable[[str], None],
        loop: asyncio.AbstractEventLoop,
        config: RunnableConfig,
        progress: Progress,
        given: Sequence[Source] = (),
    ) -> None:
        self._verifier, self._history, self._given = verifier, history, given
        self._ahead, self.progress = Ahead(), progress
        self.shared = {AHEAD: self._ahead}  # for the `configurable` of the run on the whole draft
        self._config = early_config(config)
        self._config["configurable"] |= self.shared
        self._resolving: asyncio.Task[Any] | None = None
        self.release = Release(self._preview, send, self._ahead, loop)

    async def resolved(self) -> Any:
        """The follow-up graph's result, which is asked for only once. None if there is none."""
        if not (transcript := conversation.transcript(self._history)):
            return None
        if self._resolving is None:
            asking = self._verifier.follow_up.ainvoke(Inputs(query=transcript), self._config)
            self._resolving = asyncio.create_task(asking, context=Context())
        with suppress(ModelError):  # unreadable, so the question stands as it was asked
            return await asyncio.shield(self._resolving)
        return None

    def close(self) -> None:
        self.release.close()
        discard_soon(self._resolving)

    @cached_property
    def _evidence_may_change(self) -> bool:
        return depend_on_reply(self._history)

    async def _preview(self, opening: str, heard: str) -> str | None:
        verifier, question = self._verifier, conversation.question(self._history)
        if opening.lstrip().startswith(("{", "[")):  # it may be JSON, which is left alone
            return None
        if await asyncio.to_thread(lambda: self._evidence_may_change):
            return None
        turn = self._history, question, opening, self._given
        check, is_final = await asyncio.to_thread(verifier.graphs.check_opening, *turn)
        graph, inputs, needs_question = check
        if needs_question and (resolved := await self.resolved()):
            question = resolved["answer"]
        loaded = origin(graph)
        tasks = list(loaded.checked.packs)
        task = tasks[0] if len(tasks) == 1 else "longform" if stays_prose(question, heard) else ""
        if task not in loaded.level.streams:
            return None
        result = await preview(loaded, inputs | {"query": question}, task, self._config)
        return outcome.certain(result, verifier.on_refuted, verifier.on_unsupported, is_final)
