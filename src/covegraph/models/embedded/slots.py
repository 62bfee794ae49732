"""Spending as little as possible on reading prompts, which is most of a CPU's work.

llama.cpp remembers one prompt per slot. Each request goes to the slot that already holds most of
its prompt, and few-shot prefixes are saved to disk, so that each is computed only once.
"""

import asyncio
import hashlib
import os
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from covegraph.errors import ModelError

DISK_BYTES = 6 * 2**30  # for all saved prefixes; the least recently used go first
WORTH_SAVING = 24  # tokens
WORTH_RESTORING = 4  # tokens; reading a file takes about as long as computing these
WORTH_WAITING = 48  # tokens that a busy slot would save
WORTH_KEEPING = 128  # tokens of input


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


@dataclass
class Slot:
    id: int
    tokens: list[int] = field(default_factory=list)
    size: int = 0  # the most memory that it may be using, in tokens
    busy: bool = False
    costly: bool = False  # holds a long input, such as evidence, that no file can restore


class Slots:
    def __init__(
        self,
        post: Callable[[str, Any], Awaitable[Any]],
        count: int,
        memory: int,
        folder: Path,
        model: str,
    ) -> None:
        self._post, self._memory, self._folder, self._model = post, memory, folder, model
        self._slots = [Slot(at) for at in range(count)]  # least recently used first
        self._changed = asyncio.Event()

    def forget(self) -> None:
        """Someone else is using the server, so the slots may come to hold anything."""
        for slot in self._slots:
            slot.tokens = []

    @asynccontextmanager
    async def hold(self, tokens: list[int], fixed: int, room: int) -> AsyncIterator[int]:
        """A slot that holds the first `fixed` tokens, with memory for `room` more than all."""
        prefix, size = tokens[:fixed], len(tokens) + room
        digest = hashlib.sha256(f"{self._model} {prefix}".encode()).hexdigest()
        file = self._folder / f"{digest[:32]}.kv"
        while not (slot := self._choose(tokens, fixed if file.exists() else 0, size)):
            self._changed.clear()
            await self._changed.wait()
        held = shared_length(slot.tokens, tokens)
        slot.busy, slot.tokens, slot.size = True, tokens, max(size, slot.size)
        slot.costly = len(tokens) - fixed >= WORTH_KEEPING
        try:
            await self._free_memory()
            if fixed >= WORTH_SAVING and fixed - held > WORTH_RESTORING:
                if not await self._restore(slot, file):
                    await self._compute_and_save(slot, prefix, file)
                self._changed.set()
            yield slot.id
            slot.size = size
        except BaseException:
            slot.tokens = []
            raise
        finally:
            slot.busy = False
            self._slots.sort(key=lambda other: other is slot)
            self._changed.set()

    def _choose(self, tokens: list[int], on_disk: int, size: int) -> Slot | None:
        """The best idle slot, or None if it is better to wait."""

        def saving(slot: Slot) -> int:
            return shared_length(slot.tokens, tokens)

        busy = [slot for slot in self._slots if slot.busy]
        idle = [slot for slot in self._slots if not slot.busy]
        if not idle or sum(slot.size for slot in busy) + size > self._memory:
            return None
        # The latest long inputs are likely to be asked about again, so others pass them by.
        recent = [slot for slot in self._slots if slot.costly][-max(len(self._slots) // 2, 1) :]
        spare = [s for s in idle if s not in recent or saving(s) >= on_disk + WORTH_WAITING]
        if not spare and busy:
            return None
        # A few shared tokens do not justify evicting a prompt.
        best = max(spare or idle, key=lambda s: saving(s) if saving(s) > WORTH_RESTORING else 0)
        if max(map(saving, busy), default=0) >= max(saving(best), on_disk) + WORTH_WAITING:
            return None
        return best

    async def _free_memory(self) -> None:
        for slot in list(self._slots):
            if not slot.busy and slot.size and sum(s.size for s in self._slots) > self._memory:
                slot.busy, slot.tokens = True, []
                try:
                    await self._post(f"/slots/{slot.id}?action=erase", {})
                    slot.size = 0
                finally:
                    slot.busy = False
                    self._changed.set()

    async def _restore(self, slot: Slot, file: Path) -> bool:
        try:
            os.utime(file)
            await self._post(f"/slots/{slot.id}?action=restore", {"filename": file.name})
        except OSError:  # not saved yet
            return False
        except ModelError:  # damaged, and it may have crashed the engine
            await asyncio.to_thread(file.unlink, missing_ok=True)
            return False
        return True

    async def _compute_and_save(self, slot: Slot, prefix: list[int], file: Path) -> None:
        await self._post("/completion", {"prompt": prefix, "n_predict": 1, "id_slot": slot.id})
        partial = file.with_name(f"{uuid.uuid4().hex}.partial")
        with suppress(OSError, ModelError):  # a full disk costs only speed
            try:
                await self._post(f"/slots/{slot.id}?action=save", {"filename": partial.name})
                await asyncio.to_thread(partial.replace, file)
            finally:
                await asyncio.to_thread(partial.unlink, missing_ok=True)
            await asyncio.to_thread(self._prune)

    def _prune(self) -> None:
        files = [(path.stat(), path) for path in self._folder.iterdir()]
        total = 0
        for stat, path in sorted(files, key=lambda file: -file[0].st_mtime):
            total += stat.st_size
            if total > DISK_BYTES:
                path.unlink(missing_ok=True)
