"""Reaching an event loop's tasks from any thread, even after the loop has closed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from typing import Any


def soon(loop: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    with suppress(RuntimeError):  # the loop has closed, and taken its tasks with it
        loop.call_soon_threadsafe(callback, context=Context())


def discard(task: asyncio.Task[Any]) -> None:
    """Cancels a task whose failure, if it has one, no longer matters. Call it on its loop."""
    task.cancel()
    task.add_done_callback(lambda done: done.cancelled() or done.exception())


def discard_soon(task: asyncio.Task[Any] | None) -> None:
    if task:
        soon(task.get_loop(), lambda: discard(task))
