"""Judges the pairs that are waiting, from any claim or request, in as few passes as pay."""

import asyncio
import time
from contextvars import Context
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from covegraph.models.base import Reply, Token

if TYPE_CHECKING:
    from covegraph.models.embedded.nli.classifier import Classifier, Pair

BATCH_TOKENS = 2048
SIMILAR = 0.8  # of the first pair's length; padding costs as much as text


@dataclass
class _Waiting:
    pair: "Pair"
    reply: asyncio.Future[Reply] = field(default_factory=asyncio.Future)

    @property
    def size(self) -> int:
        return len(self.pair["input_ids"])


class Batches:
    """Lives on the background loop. One pass runs at a time, since it uses every core."""

    def __init__(self, classifier: "Classifier") -> None:
        self._classifier = classifier
        self._waiting: list[_Waiting] = []
        self._work: asyncio.Task[None] | None = None

    async def judge(self, source: str, statement: str) -> Reply:
        self._waiting.append(own := _Waiting(self._classifier.pair(source, statement)))
        if self._work is None or self._work.done():
            self._work = asyncio.create_task(self._drain(), context=Context())
        return await own.reply

    async def _drain(self) -> None:
        while batch := self._take():
            began = time.perf_counter()
            try:
                tops = await asyncio.to_thread(self._classifier.logprobs, [w.pair for w in batch])
            except Exception as error:
                for each in [each for each in batch if not each.reply.done()]:
                    each.reply.set_exception(error)
                continue
            seconds = (time.perf_counter() - began) / len(batch)
            for each, top in zip(batch, tops, strict=True):
                word = max(top, key=top.__getitem__)
                tokens = (Token(word, top[word], top),)
                if not each.reply.done():
                    each.reply.set_result(
                        Reply(word, "stop", each.size, 0, tokens, seconds=seconds)
                    )

    def _take(self) -> list[_Waiting]:
        """The one that has waited longest, and others of about its length."""
        waiting = [each for each in self._waiting if not each.reply.cancelled()]
        batch = waiting[:1]
        if batch and self._classifier.takes_batches:
            size = batch[0].size
            similar = [each for each in waiting if size * SIMILAR <= each.size <= size / SIMILAR]
            batch = similar[: BATCH_TOKENS // size]
        taken = set(map(id, batch))
        self._waiting = [each for each in waiting if id(each) not in taken]
        return batch
