"""Putting requests to a model."""

import asyncio
from dataclasses import replace

from covegraph.models import Prompt, Request, connect


def ask(model, text="Where?", **settings):
    return asyncio.run(connect(model).complete(Request(Prompt(text), **settings)))


def ask_all(model, requests):
    async def gather():
        return await asyncio.gather(*map(connect(model).complete, requests))

    return asyncio.run(gather())


def assert_streams(model, request):
    heard = []
    whole, streamed = (
        ask_all(model, [replace(request, on_text=h)])[0] for h in (None, heard.append)
    )
    assert (streamed.text, streamed.finish) == (whole.text, whole.finish)
    assert len(set(heard)) > 2 and all(map(whole.text.startswith, heard))


def numbered(count, **prompt):
    return [Request(Prompt(f"q{n}", **prompt)) for n in range(count)]


async def never(prompt):
    await asyncio.Event().wait()
