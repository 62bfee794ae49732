"""Follows a draft as it is written, and sends on each part of the answer once it is certain."""

import asyncio
from collections.abc import Awaitable, Callable

from covegraph.errors import CoveError
from covegraph.results import NOTHING_CONFIRMED
from covegraph.runtime.streaming.ahead import Ahead
from covegraph.runtime.streaming.tasks import discard, soon
from covegraph.text.openings import may_have_settled, settled_ends, through_last_sentence

# The answer to an opening, given that and all that has been heard. None if it could yet change.
Preview = Callable[[str, str], Awaitable[str | None]]

GROWTH = 1.05  # each opening is read from its start, so a long text goes out in groups of sentences
AT_ONCE = 20_000  # characters that one piece of news may start checks on; the full run has the rest


class Release:
    """`send` is called on `loop`. `hear` and `close` may be called from any thread."""

    def __init__(
        self,
        preview: Preview,
        send: Callable[[str], None],
        ahead: Ahead,
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        self._preview, self._send, self._ahead, self._loop = preview, send, ahead, loop
        self._latest = self._heard = self._opening = self.sent = ""
        self._previews: set[asyncio.Task[None]] = set()
        self._is_closed = False

    def hear(self, draft: str) -> None:
        """All of the draft so far. It starts again if the model's call has to."""
        known, self._latest = len(self._latest), draft
        if may_have_settled(draft, min(known, len(draft))):
            soon(self._loop, self._advance)

    def close(self) -> None:
        """Nothing more is sent, and checks that are still running end."""
        self._is_closed = True
        soon(self._loop, self._cancel)

    def _advance(self) -> None:
        if self._is_closed or self._latest == self._heard:
            return
        self._heard = heard = self._latest
        if not heard.startswith(self._opening):
            self._opening = ""
            for task in self._previews:
                discard(task)
        known = len(self._opening)
        for end in settled_ends(heard[: known + AT_ONCE], after=known):
            if end >= len(self._opening) * GROWTH:
                self._opening = heard[:end]
                task = asyncio.create_task(self._release(self._opening, heard))
                self._previews.add(task)
                task.add_done_callback(self._previews.discard)

    async def _release(self, opening: str, heard: str) -> None:
        try:
            answer = await self._preview(opening, heard)
        except CoveError:  # the run on the whole draft meets it too, and reports it
            return
        if self._is_closed or answer is None or answer == NOTHING_CONFIRMED:
            return
        certain = through_last_sentence(answer)
        if certain.startswith(self.sent) and (news := certain[len(self.sent) :]):
            self.sent = certain
            self._send(news)

    def _cancel(self) -> None:
        for task in self._previews:
            discard(task)
        self._ahead.cancel()
