"""The one retry loop. Each caller says how long to wait, and when to give up."""

from asyncio import sleep
from collections.abc import Awaitable, Callable
from typing import TypeVar

from covegraph.models.failures import Fault

T = TypeVar("T")


async def retry(attempt: Callable[[], Awaitable[T]], pause: Callable[[list[Fault]], float]) -> T:
    """Repeats an attempt that raises a `Fault`.

    `pause` is given the faults so far. It returns the seconds to wait, or raises to give up.
    """
    faults: list[Fault] = []
    while True:
        try:
            return await attempt()
        except Fault as fault:
            faults.append(fault)
        await sleep(pause(faults))
