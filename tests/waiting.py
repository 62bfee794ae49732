"""Waiting for something that another thread or process does."""

import asyncio
import time


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


async def until(condition):
    await asyncio.to_thread(wait_for, condition, 20)
