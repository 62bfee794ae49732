"""Runs each example as it is written, with $COVE_MODEL naming a stand-in server."""

import io
import json
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from covegraph.spec.locate import builtin_graphs
from tests.hosts import RESOLVED, Checker
from tests.paths import ROOT
from tests.standin import StandIn
from tests.waiting import wait_for

BORN = "Marie Curie was born in Paris."
PRINTS = {
    "durable": "Warsaw",
    "langchain_model": "Warsaw",
    "middleware": "... done\nMarie Curie was born in Warsaw.\n  inconsistent",
    "node": "Marie Curie was born in Warsaw.\n  inconsistent",
    "review": f"[y/N] {BORN}",
    "runnable": "['Warsaw', ",
    "subgraph": "Warsaw",
    "tool": "Revised text: Marie Curie was born in Warsaw.",
}


class Terse(Checker):
    def _draft(self, given):
        return "Paris" if given["unit"] == "items" else super()._draft(given)


@pytest.fixture
def server(monkeypatch, tmp_path):
    checker = Terse(drafts={RESOLVED: BORN, "where was she born?": BORN})
    with StandIn(checker.respond) as server:
        monkeypatch.setenv("COVE_MODEL", f"tgi:{server.url}")
        monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
        monkeypatch.chdir(tmp_path)
        yield server


def run(name, address, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, address])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    return capsys.readouterr().out


def test_every_example_is_short_and_is_run_here():
    examples = {path.stem: path.read_text() for path in (ROOT / "examples").glob("*.py")}

    assert examples.keys() == {*PRINTS, "server", "client"}
    assert max(text.count("\n") for text in examples.values()) < 30


@pytest.mark.parametrize("name", PRINTS)
def test_the_example_prints_a_checked_answer(name, server, monkeypatch, capsys):
    assert PRINTS[name] in run(name, server.url, monkeypatch, capsys)


def test_langgraph_json_names_the_built_in_graphs():
    served = json.loads((ROOT / "langgraph.json").read_text())["graphs"]

    assert served.keys() >= builtin_graphs().keys()


@contextmanager
def langgraph_dev(folder):
    """Serves a copy of the configuration, with its blocking-call detector left on."""
    shutil.copy(ROOT / "langgraph.json", folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LANG")}
    environment |= {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    address, log = f"http://127.0.0.1:{port}", folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        wait_for(lambda: process.poll() is not None or answers(f"{address}/ok"), 180)
        assert process.poll() is None, log.read_text()
        yield address
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def answers(url):
    with suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


def test_langgraph_dev_serves_the_graphs(server, tmp_path, monkeypatch, capsys):
    if not Path(sys.executable).with_name("langgraph").exists():
        pytest.skip("langgraph-cli[inmem] is not installed")
    from langgraph_sdk import get_sync_client

    with langgraph_dev(tmp_path) as address, get_sync_client(url=address) as client:
        assert run("client", address, monkeypatch, capsys) == "Warsaw\n"

        inputs = {
            "draft": BORN,
            "evidence": [{"source": "notes", "text": "Marie Curie: born in Warsaw."}],
        }
        [claim] = client.runs.wait(None, "grounded", input=inputs)["claims"]
        assert claim["citations"] == inputs["evidence"]

        thread = client.threads.create()["thread_id"]
        client.runs.wait(thread, "reviewed", input={"draft": BORN})
        assert client.runs.wait(thread, "reviewed", command={"resume": ["keep"]})["answer"] == BORN

        state = client.runs.wait(None, "agent", input={"messages": [("user", RESOLVED)]})
        assert state["messages"][-1]["content"] == "Marie Curie was born in Warsaw."
