"""How a command ends when it cannot write, crashes or is interrupted."""

import asyncio
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from covegraph.viewer import open_saved
from tests.commands import COVE, assert_refused, cove
from tests.prompts import step_of
from tests.scripted import PROSE, PROSE_QUERY
from tests.small_model import REPO
from tests.waiting import wait_for

pytestmark = pytest.mark.usefixtures("server")
WRITERS = [["check", "text.md"], ["check", "text.md", "--json"], ["schema"], ["--help"]]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", WRITERS, ids=" ".join)
@pytest.mark.parametrize("output", [">/dev/full", ">&-", "", ">/dev/full 2>&1"])
def test_output_that_cannot_be_written_makes_the_status_2(arguments, output):
    Path("text.md").write_text(PROSE)
    reading, writing = os.pipe()
    os.close(reading)

    command = ["sh", "-c", f'exec "$@" {output}', "sh", COVE, *arguments]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)

    said = [line for line in done.stderr.splitlines() if not line.startswith("Saved to")]
    assert done.returncode == 2, done.stderr
    assert ["output" in line for line in said] == ([] if "2>" in output else [True])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("\nraise ValueError('two\\nlines')", ["mine.py:2", "ValueError: two lines"]),
        ("raise EOFError", ["mine.py:1", "EOFError"]),
        ("raise BaseException('panic')", ["panic"]),
        ("raise SystemExit('gave up')", ["gave up"]),
        ("raise MemoryError", ["Out of memory"]),
    ],
)
def test_a_crash_makes_the_status_2_with_one_line(code, words):
    Path("mine.py").write_text(code)

    assert_refused(cove("--plugin", "mine.py", "list"), *words)


def test_a_traceback_is_shown_on_request(monkeypatch):
    Path("mine.py").write_text("1 / 0")
    monkeypatch.setenv("COVE_TRACEBACK", "1")

    done = cove("--plugin", "mine.py", "list")

    assert (done.exit_code, done.stderr.startswith("Traceback")) == (2, True)


def interrupt(process):
    """Presses Ctrl-C, and returns the processes that outlive the command."""
    children = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors.splitlines()[-1]) == (130, "Interrupted.")
    assert "Traceback" not in errors
    return [child for child in psutil.wait_procs(children, timeout=10)[1] if is_alive(child)]


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def started(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([COVE, *arguments], text=True, start_new_session=True, **pipes)


def test_ctrl_c_keeps_the_calls_made_so_far(server, model):
    async def stall_after_the_draft(prompt):
        return model.respond(prompt) if step_of(prompt) == "draft" else await asyncio.Future()

    server.respond = stall_after_the_draft
    with started("ask", PROSE_QUERY) as process:
        wait_for(lambda: "radium" in "".join(p[-99:] for p in server.prompts))  # the last check
        assert not interrupt(process)

    assert (open_saved().draft, open_saved().error) == (PROSE, "Interrupted.")


@pytest.mark.model
def test_ctrl_c_leaves_no_engine_running(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with started("ask", PROSE_QUERY, "--draft", PROSE * 20, "--model", f"local:{REPO}") as process:
        while not any(map(listens, psutil.Process(process.pid).children())):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        assert not interrupt(process)


def listens(process):
    with suppress(psutil.Error):
        return any(each.status == psutil.CONN_LISTEN for each in process.net_connections())
