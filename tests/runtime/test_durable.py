"""Runs that are killed, resumed and cancelled, on real checkpointers."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from pathlib import Path

import pytest

import covegraph
from tests.runtime.durable_run import THREAD, run_as, savers
from tests.standin import StandIn
from tests.waiting import wait_for

KEY = "key-that-is-never-stored"
DRAFT = "One. Two. Three."
QUESTIONS = [f"{word}{n}" for word in ("One", "Two", "Three") for n in range(3)]
SLOW = {"Two1", "Three0", "Three2"}  # so one passage is done and two are half done

# The shape of the built-in graphs, with prompts that say which call they are.
GRAPH = """
task: .
nodes:
  passages: {kind: split}
  checked:
    kind: map
    over: passages
    blind: false
    nodes:
      checks: {kind: generate, template: plan.j2, parse: checks, screen: false}
      answers:
        kind: map
        over: checks
        sees: [question]
        nodes:
          answer: {kind: generate, template: answer.j2}
output:
  answer: draft
  claims: checked | gather('answers')
"""


class Respond:
    def __init__(self):
        self.holding, self.held = True, set()

    async def __call__(self, prompt):
        step, word = re.search(r"(plan|answer) (?:What is )?(\w+)", prompt).groups()
        if step == "plan":
            return "\n".join(f"{word}, What is {word}{n}?" for n in range(3))
        if self.holding and word in SLOW:
            self.held.add(word)
            await asyncio.Event().wait()
        return f"got {word}"


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "graph.yaml").write_text(GRAPH)
    (tmp_path / "plan.j2").write_text("plan {{ passage }}")
    (tmp_path / "answer.j2").write_text("answer {{ question }}")
    return str(tmp_path)


@pytest.fixture
def server(monkeypatch):
    with StandIn(Respond(), key=KEY) as server:
        monkeypatch.setenv("COVE_MODEL", f"tgi:{server.url}")
        monkeypatch.setenv("COVE_API_KEY", KEY)
        yield server


@pytest.fixture(scope="module")
def postgres():
    """A cluster of our own, which listens only on a socket in a private folder."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if not any(found):
        pytest.skip("PostgreSQL is not installed")
    programs = Path(next(filter(None, found))).parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "cove", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        call("pg_ctl", "-o", options, "-l", f"{folder}/log", "start")
        yield f"host={folder} user=cove"
        call("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgres"])
def address(request, tmp_path):
    pytest.importorskip(f"langgraph.checkpoint.{request.param}")
    address = str(tmp_path / "checkpoints.sqlite")
    if request.param == "postgres":
        import psycopg

        cluster, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{cluster} dbname=postgres", autocommit=True) as connection:
            connection.execute(f"create database {name}")
        address = f"{cluster} dbname={name}"
    with savers(address)[0].from_conn_string(address) as saver:
        saver.setup()
    return address


def stored(address):
    with savers(address)[0].from_conn_string(address) as saver:
        return repr(list(saver.list(THREAD)))


@pytest.mark.parametrize("form", ["sync", "async"])
def test_a_killed_run_resumes_without_repeating_finished_calls(graph, server, address, form):
    def in_mid_fan_out():
        assert process.poll() is None
        saved = set(re.findall(r"got (\w+)", stored(address)))
        return server.respond.held == SLOW and saved == set(QUESTIONS) - SLOW

    script = Path(__file__).with_name("durable_run.py")
    inputs = json.dumps({"draft": DRAFT})
    with subprocess.Popen([sys.executable, script, form, graph, address, inputs]) as process:
        try:
            wait_for(in_mid_fan_out)
        finally:
            process.kill()
    server.respond.holding = False
    server.reset()

    result = run_as(form, graph, address, None)

    assert Counter(server.prompts) == Counter(f"answer What is {word}?" for word in SLOW)
    assert [claim["answer"] for claim in result["claims"]] == [f"got {q}" for q in QUESTIONS]
    assert (result["status"], result["usage"]["calls"]) == ("complete", 12)

    again = run_as(form, graph, address, {"draft": "Four."})

    assert [claim["answer"] for claim in again["claims"]] == [f"got Four{n}" for n in range(3)]
    assert again["usage"]["calls"] == 4
    assert KEY not in stored(address)


def test_new_input_on_an_unfinished_thread_starts_clean(graph, server):
    from langgraph.checkpoint.memory import InMemorySaver

    loaded = covegraph.load(graph, checkpointer=InMemorySaver())

    async def abandon_then_reuse():
        await cancel_in_mid_fan_out(loaded, server)
        return await loaded.ainvoke({"draft": "Four."}, THREAD)

    result = asyncio.run(abandon_then_reuse())

    assert [claim["answer"] for claim in result["claims"]] == [f"got Four{n}" for n in range(3)]


def test_cancelling_a_run_cancels_its_requests(graph, server):
    asyncio.run(cancel_in_mid_fan_out(covegraph.load(graph), server))

    wait_for(lambda: server.in_flight == 0)
    cancelled = {call.prompt for call in server.log if call.cancelled}
    assert cancelled >= {f"answer What is {word}?" for word in SLOW}


async def cancel_in_mid_fan_out(graph, server):
    run = asyncio.create_task(graph.ainvoke({"draft": DRAFT}, THREAD))
    await asyncio.to_thread(wait_for, lambda: run.done() or server.respond.held == SLOW)
    run.cancel()
    with pytest.raises(asyncio.CancelledError):
        await run
