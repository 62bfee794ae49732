"""What all calls to one server share: its concurrency limit, and knowledge of its health."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable
from contextlib import asynccontextmanager
from contextvars import Context
from dataclasses import dataclass
from typing import Any, TypeVar

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models.failures import Fault, Unavailable, Unreachable
from covegraph.models.retry import retry

T = TypeVar("T")

MAX_FAULTS = 10  # if one attempt in five fails, one call in ten million does
OUTAGE_SECONDS = 60.0  # how long a server may answer nothing before its calls fail


@dataclass
class _Flight:
    task: asyncio.Task[Any]
    waiters: int = 0


class Traffic:
    """Lives on the background loop."""

    def __init__(self) -> None:
        self.limit = 0  # not known until a model has met the server
        self._active = 0
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()
        self._flights: dict[Hashable, _Flight] = {}
        self.reached = False
        self._failing_since: float | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Hold one of the server's places. Unlike a semaphore's, their number can change."""
        async with self._queue:
            while self._active >= self.limit:
                self._freed.clear()
                await self._freed.wait()
            self._active += 1
        try:
            yield
        finally:
            self._active -= 1
            self._freed.set()

    async def share(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Do the work once for all who ask meanwhile. It is cancelled when the last one is."""
        if key not in self._flights:
            # An empty context keeps a host's callbacks and streams away from the call.
            self._flights[key] = _Flight(asyncio.create_task(work(), context=Context()))
        flight = self._flights[key]
        flight.waiters += 1
        try:
            result: T = await asyncio.shield(flight.task)
            return result
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                del self._flights[key]
                flight.task.cancel()

    async def retry(self, attempt: Callable[[], Awaitable[T]], timeout: float | None) -> T:
        """Repeat an attempt, each time under the deadline, while there is hope."""

        async def timed() -> T:
            try:
                async with asyncio.timeout(timeout):
                    return await attempt()
            except TimeoutError:
                late = f"no reply within {timeout:g} s; `?timeout=SECONDS` allows longer"
                raise Fault(late) from None

        result = await retry(timed, self._pause)
        self.reached, self._failing_since = True, None
        return result

    def _pause(self, faults: list[Fault]) -> float:
        fault, attempts = faults[-1], len(faults)
        if isinstance(fault, Unreachable) and not self.reached:
            raise ModelSetupError(f"cannot connect ({fault}). Is the server running there?")
        self.reached = True
        self._failing_since = self._failing_since or time.monotonic()
        is_down = time.monotonic() - self._failing_since > OUTAGE_SECONDS
        counted = sum(not isinstance(each, Unavailable) for each in faults)
        if counted >= MAX_FAULTS or (is_down and attempts >= 3):
            raise ModelError(f"gave up after {attempts} attempts ({fault}). Check the server.")
        backoff: float = min(0.025 * 2 ** min(attempts, 10), 2.0) * random.uniform(0.25, 1)
        return min(fault.retry_after, OUTAGE_SECONDS) + backoff
