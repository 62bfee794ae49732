"""Server faults, end to end: the default graph, a real socket, and the commands people use."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

import covegraph
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.commands import COVE, cove
from tests.prompts import read
from tests.scripted import BIRTHPLACE
from tests.standin import FAULTS, Rejected, StandIn
from tests.waiting import wait_for

KEY = "sk-keep-me-secret"
PROSE = {"query": scripted.PROSE_QUERY, "draft": scripted.PROSE}


def model(server):
    return f"tgi:{server.url}?timeout=1"


def blind_question(prompt):
    step, given = read(prompt)
    return given["question"] if step in ("recall", "explain") else ""


def answering(question, reply):
    """The scripted model, except for one blind question."""
    sound = scripted.Scripted().respond

    def respond(prompt):
        if blind_question(prompt) != question:
            return sound(prompt)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return respond


def verdicts(result):
    return {claim["question"]: claim["verdict"] for claim in result["claims"]}


def painters(count):
    """A list that needs `count` blind questions."""
    names = [f"Ann {chr(65 + n // 26)}{chr(97 + n % 26)}son" for n in range(count)]
    return {"query": scripted.LIST_QUERY, "draft": "\n".join(f"- {name}" for name in names)}


@pytest.fixture
def server():
    with StandIn(scripted.Scripted().respond) as server:
        yield server


@pytest.mark.parametrize(
    "faults", [*([None, fault, None, fault] for fault in FAULTS), ["429"] * 8, [None, "restart"]],
    ids=lambda faults: f"{faults[-1]}x{len(faults)}",
)  # fmt: skip
def test_a_passing_fault_changes_nothing(server, faults):
    sound = covegraph.load(model=f"tgi:{server.url}").invoke(PROSE)
    server.faults = list(faults)

    run = cove("ask", PROSE["query"], "--draft", PROSE["draft"], "--model", model(server), "--json")

    assert not server.faults
    assert (run.exit_code, json.loads(run.stdout)) == (0, sound)
    assert sound["answer"] == scripted.PROSE_CORRECTED


def test_a_batch_has_the_same_results_when_one_request_in_five_fails(server, tmp_path):
    source, sound, faulty = (tmp_path / name for name in ("q.txt", "sound.jsonl", "faulty.jsonl"))
    queries = [f"{n}. {query}" for n in range(10) for query in scripted.DRAFTS]
    source.write_text("\n".join(queries))
    cove("run", source, "--out", sound, "--model", model(server))
    server.fault_rate = 0.2

    run = cove("run", source, "--out", faulty, "--model", model(server))

    assert run.exit_code == 0
    assert sum(bool(call.fault) for call in server.log) > 5
    assert faulty.read_text() == sound.read_text()


@pytest.mark.parametrize("way", ["invoke", "ainvoke"])
@pytest.mark.parametrize("reply", [Rejected("never"), " Paris" * 500], ids=["refused", "cut off"])
def test_a_call_that_fails_for_good_costs_only_its_claim(server, way, reply):
    server.respond = answering(BIRTHPLACE, reply)
    graph = covegraph.load(model=f"tgi:{server.url}")

    result = graph.invoke(PROSE) if way == "invoke" else asyncio.run(graph.ainvoke(PROSE))

    assert result["status"] == "incomplete"
    assert list(verdicts(result).values()) == ["unverified", "consistent"]
    assert "Paris" not in result["answer"]


def test_every_command_says_that_the_run_was_incomplete(server, tmp_path):
    server.respond = answering(BIRTHPLACE, Rejected("never"))
    text, rows, out = (tmp_path / name for name in ("text.txt", "rows.jsonl", "out.jsonl"))
    text.write_text(scripted.PROSE)
    rows.write_text(json.dumps(PROSE))
    options = "--model", f"tgi:{server.url}"

    ask = cove("ask", scripted.PROSE_QUERY, "--json", *options)
    check = cove("check", text, "--query", scripted.PROSE_QUERY, "--json", *options)
    run = cove("run", rows, "--out", out, *options)

    assert [ask.exit_code, check.exit_code, run.exit_code] == [3, 3, 3]
    for result in map(json.loads, [ask.stdout, check.stdout, out.read_text()]):
        assert (result["status"], verdicts(result)[BIRTHPLACE]) == ("incomplete", "unverified")


def test_a_server_that_dies_for_good_never_lets_the_draft_pass(monkeypatch):
    monkeypatch.setattr("covegraph.models.traffic.OUTAGE_SECONDS", 0.1)
    with StandIn(scripted.Scripted().respond) as server:
        graph = covegraph.load(model=f"tgi:{server.url}")
        graph.invoke(PROSE)

    result = graph.invoke(PROSE)

    assert (result["status"], result["answer"]) == ("incomplete", NOTHING_CONFIRMED)


def test_a_wrong_key_stops_a_batch_and_records_no_row_as_failed(server, tmp_path):
    server.key = KEY
    source, out = tmp_path / "q.txt", tmp_path / "out.jsonl"
    source.write_text("\n".join(scripted.DRAFTS))

    run = cove("run", source, "--out", out, "--model", f"tgi:{server.url}")

    assert (run.exit_code, out.read_text()) == (2, "")
    assert "COVE_API_KEY" in run.stderr


@pytest.mark.parametrize("given", ["variable", "address"])
def test_a_key_is_written_nowhere_even_if_the_server_echoes_it(
    server, tmp_path, monkeypatch, given
):
    server.respond = answering(BIRTHPLACE, Rejected(f"the key {KEY} may not ask this"))
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cache"))
    url = server.url.replace("//", f"//me:{KEY}@") if given == "address" else server.url
    if given == "variable":
        monkeypatch.setenv("COVE_API_KEY", KEY)
    rows = tmp_path / "rows.jsonl"
    gold = {"question": scripted.LIST_QUERY, "answers": ["Cimabue"]}
    rows.write_text(f"{json.dumps(gold)}\n{json.dumps(PROSE | {'answers': ['Warsaw']})}")
    options = "--model", f"tgi:{url}"

    runs = [
        cove("ask", scripted.PROSE_QUERY, *options),
        cove("view", "--no-open", "--out", tmp_path / "run.html"),
        cove("eval", rows, *options),
        cove("view", "--no-open", "--out", tmp_path / "eval.html"),
        cove("run", rows, "--out", tmp_path / "out.jsonl", *options),
    ]

    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.suffix for path in written} >= {".json", ".html", ".sqlite", ".jsonl"}
    assert "may not ask this" in (tmp_path / "out.jsonl").read_text()
    sent = server.log[0].headers["authorization"].split()[1]
    for data in [*(run.output.encode() for run in runs), *(path.read_bytes() for path in written)]:
        assert KEY.encode() not in data and sent.encode() not in data


def test_invoke_fans_out_as_widely_as_the_server_allows_without_a_thread_for_each(server):
    sound, threads = server.respond, []

    async def once_full(prompt):
        while "Ann" in blind_question(prompt) and server.peak_in_flight < 128:
            await asyncio.sleep(0.05)
        threads.append(threading.active_count())
        return sound(prompt)

    server.respond = once_full
    inputs, before = painters(300), threading.active_count()

    result = covegraph.load(model=f"tgi:{server.url}?timeout=5").invoke(inputs)

    assert result["status"] == "complete"
    assert [claim["text"] for claim in result["claims"]] == inputs["draft"][2:].split("\n- ")
    assert max(threads) < before + 10


@pytest.mark.parametrize("way", ["ask", "run", "invoke"])
def test_ctrl_c_stops_a_run_whose_calls_would_never_end(server, tmp_path, way):
    sound = server.respond

    async def never(prompt):
        if "Ann" in blind_question(prompt):
            await asyncio.Event().wait()
        return sound(prompt)

    server.respond = never
    inputs, rows = painters(20), tmp_path / "rows.jsonl"
    rows.write_text(json.dumps(inputs))
    command = {
        "ask": [COVE, "ask", inputs["query"], "--draft", inputs["draft"]],
        "run": [COVE, "run", rows, "--out", tmp_path / "out.jsonl"],
        "invoke": [sys.executable, "-c", f"import covegraph; covegraph.load().invoke({inputs})"],
    }[way]
    environment = os.environ | {"COVE_MODEL": f"tgi:{server.url}"}
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            wait_for(lambda: server.in_flight == 20 or process.poll() is not None)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=30)[1]
        finally:
            process.kill()

    if way == "invoke":
        assert said.endswith("KeyboardInterrupt\n")
    else:
        assert (process.returncode, said.splitlines()[-1]) == (130, "Interrupted.")
        assert "Traceback" not in said
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)  # nothing is left in its process group
