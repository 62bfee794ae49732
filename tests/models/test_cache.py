"""The reply cache: what it repeats, what it tells apart, and what it survives."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from covegraph.errors import InputError
from covegraph.models import CachedModel, Prompt, Request, connect
from tests.asking import ask, ask_all
from tests.processes import python
from tests.standin import StandIn


def test_the_cache_repeats_a_reply_exactly(tmp_path):
    with StandIn() as server:
        model = connect(f"tgi:{server.url}", key="sk-secret")
        first, second = (ask(CachedModel(model, tmp_path / "c"), logprobs=True) for _ in "12")
    assert second == replace(first, cached=True)
    assert len(server.log) == 1
    assert not any(b"sk-secret" in file.read_bytes() for file in tmp_path.iterdir())


def test_the_cache_tells_apart_whatever_changes_a_reply(tmp_path):
    base = Request(Prompt("q"), temperature=0.5)
    changes = {"sample": 1, "temperature": 0.6, "max_tokens": 9, "stop": ("x",), "logprobs": True}
    requests = [base, *(replace(base, **{name: value}) for name, value in changes.items())]
    with StandIn() as server:
        first_sha = server.info["model_sha"]
        for options in ("", "?mode=chat", "?timeout=9"):
            replies = ask_all(
                CachedModel(connect(f"tgi:{server.url}{options}"), tmp_path / "c"), requests
            )
            assert not any(reply.cached for reply in replies)
            server.info["model_sha"] += "-new" if options else ""
        server.info["model_sha"] = first_sha
        model = CachedModel(connect(f"tgi:{server.url}"), tmp_path / "c")
        assert all(reply.cached for reply in ask_all(model, requests))


FILL_CACHE = """
import asyncio, os
from covegraph.models import *
class Echo(Model):
    name = "echo"
    async def complete(self, request):
        return Reply(request.prompt.input * 500)
async def main():
    model = CachedModel(Echo(), default_cache_path())
    replies = [await model.complete(Request(Prompt(str(n)))) for n in range(200)]
    assert [reply.text for reply in replies] == [str(n) * 500 for n in range(200)]
    print(sum(reply.cached for reply in replies))
asyncio.run(main())
"""


def test_two_processes_can_fill_one_cache(tmp_path):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: python(FILL_CACHE, COVE_CACHE=str(tmp_path)), "12"))
    assert [run.stderr for run in runs] == ["", ""]
    assert python(FILL_CACHE, COVE_CACHE=str(tmp_path)).stdout == "200\n"


def test_a_full_disk_costs_only_the_saving(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    assert python(full + FILL_CACHE, COVE_CACHE=str(tmp_path)).stderr.count("not being saved") == 1
    assert 0 < int(python(FILL_CACHE, COVE_CACHE=str(tmp_path)).stdout) < 200


def test_a_version_1_cache_opens_and_a_newer_one_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "replies.sqlite", isolation_level=None)) as database:
        database.execute("CREATE TABLE replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")
        key = "8b6622a2a84981c82f258e124d5c6eb4a164530f9dab9a0713b63545a71d4364"
        row = key, json.dumps({"text": "0" * 500, "tokens": []})
        database.execute("INSERT INTO replies VALUES (?, ?)", row)
        database.execute("PRAGMA user_version = 1")
        assert python(FILL_CACHE, COVE_CACHE=str(tmp_path)).stdout == "1\n"
        database.execute("PRAGMA user_version = 2")
    with StandIn() as server, pytest.raises(InputError, match="newer covegraph"):
        ask(CachedModel(connect(f"tgi:{server.url}"), tmp_path / "replies.sqlite"))
