"""The background event loop that owns every client, so any thread or loop can share them."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class _Background:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.loop: asyncio.AbstractEventLoop | None = None
        self.thread: threading.Thread | None = None
        self.resources: dict[Hashable, Any] = {}


# A forked child adds its own. It keeps its parent's, since freeing them would close shared sockets.
_backgrounds = [_Background()]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _backgrounds.append(_Background()))


def background_loop() -> asyncio.AbstractEventLoop:
    background = _backgrounds[-1]
    with background.lock:
        if background.loop is None:
            background.loop = asyncio.new_event_loop()
            run = background.loop.run_forever
            background.thread = threading.Thread(target=run, name="covegraph", daemon=True)
            background.thread.start()
        return background.loop


def per_process(key: Hashable, make: Callable[[], T]) -> T:
    """This process's one resource of that key. Call it on the background loop."""
    resources = _backgrounds[-1].resources
    if key not in resources:
        resources[key] = make()
    resource: T = resources[key]
    return resource


async def run_async(coroutine: Coroutine[Any, Any, T]) -> T:
    """Await a coroutine on the background loop, from any loop. Cancellation reaches it."""
    loop = background_loop()
    if asyncio.get_running_loop() is loop:
        return await coroutine
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(coroutine, loop))


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Block while a coroutine runs on the background loop, with the caller's context variables."""
    loop = background_loop()
    if threading.current_thread() is _backgrounds[-1].thread:
        coroutine.close()
        raise RuntimeError("A blocking call inside a node would wait for ever. Await ainvoke().")
    # Ctrl-C can come while the work is handed over, before there is a future of it to cancel.
    caller_gone: Future[None] = Future()

    async def while_awaited() -> T:
        task = asyncio.current_task()
        assert task
        caller_gone.add_done_callback(lambda _: loop.call_soon_threadsafe(task.cancel))
        return await coroutine

    try:
        return asyncio.run_coroutine_threadsafe(while_awaited(), loop).result()
    finally:
        caller_gone.set_result(None)
