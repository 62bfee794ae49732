"""The branches that the runs on a growing draft share, so that each sentence is checked once."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

from langchain_core.runnables import RunnableConfig

from covegraph.runtime.state import Frame
from covegraph.runtime.streaming.tasks import discard

AHEAD = "cove_ahead"  # in `configurable`
EARLY = "cove_early"  # the same, in a run on an opening: the config for its branches


class Ahead:
    def __init__(self) -> None:
        self._started: dict[Hashable, list[tuple[Frame, asyncio.Task[Frame]]]] = {}

    @staticmethod
    def of(config: RunnableConfig) -> "Ahead | None":
        return config.get("configurable", {}).get(AHEAD)

    async def share(
        self, owner: Hashable, frame: Frame, run: Callable[[], Coroutine[Any, Any, Frame]]
    ) -> Frame:
        """What becomes of a branch. It runs only if none was started on the very same input."""
        started = self._started.setdefault((owner, frame["task"], *frame["branch"]), [])
        same = (task for known, task in started if known["variables"] == frame["variables"])
        if (task := next(same, None)) is None:
            started.append((frame, task := asyncio.create_task(run())))
        return await asyncio.shield(task)

    def cancel(self) -> None:
        for started in self._started.values():
            for _, task in started:
                discard(task)
        self._started.clear()
