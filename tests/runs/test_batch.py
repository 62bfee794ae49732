import asyncio
import json
import resource
import signal

import openpyxl
import pytest

from covegraph.runs.batch import run_batch
from tests.batches import Batch, respond
from tests.paths import FIXTURES
from tests.standin import Rejected, StandIn
from tests.waiting import wait_for


@pytest.fixture
def batch(tmp_path):
    with StandIn(respond) as server:
        yield Batch(tmp_path, server)


def holding(*words):
    """Answers every prompt but those that end in one of these words."""

    async def held(prompt):
        if prompt.endswith(words):
            await asyncio.Event().wait()
        return respond(prompt)

    return held


def refusing(*prompts):
    def refuse(prompt):
        if prompt in prompts:
            raise Rejected("not this one")
        return respond(prompt)

    return refuse


def test_each_row_gets_one_line_in_the_inputs_order(batch):
    async def first_is_last(prompt):
        while prompt == "Draft: Q1" and batch.lines() < 2:
            await asyncio.sleep(0.01)
        return respond(prompt)

    batch.server.respond = first_is_last

    run = batch.run()

    assert (run.exit_code, run.stdout, run.stderr) == (0, "", f"{batch.out}: 3 complete.\n")
    assert batch.column("id") == [1, 2, 3]
    assert batch.column("answer") == [f"Q{n} is a painter." for n in (1, 2, 3)]
    assert batch.results()[0]["claims"][0]["question"] == "What is Q1?"


def test_a_server_that_restarts_with_another_model_stops_the_batch(batch):
    def change(prompt):
        if prompt == "Draft: Q1":
            batch.server.faults.append("restart")
            batch.server.info["model_sha"] = "another"
        return respond(prompt)

    batch.server.respond = change

    run = batch.run("--concurrency", "1")

    assert (run.exit_code, batch.lines()) == (2, 0)
    assert "now runs another model. The finished rows are kept" in run.stderr


def test_a_rows_draft_is_checked_in_place_of_a_new_one(batch):
    batch.write({"question": "Q1", "draft": "Ann paints."}, {"question": "Q2"})

    batch.run()

    assert batch.column("answer") == ["Ann paints.", "Q2 is a painter."]
    assert batch.drafted() == ["Q2"]


def test_the_users_columns_stay_untouched_even_when_named_like_ours(batch):
    batch.source = batch.folder / "questions.csv"
    theirs = {"id": "007", "question": "Q1", "answer": "gold", "cove_answer": "=1+1", "cove": "é"}
    batch.source.write_text(f"{','.join(theirs)}\n{','.join(theirs.values())}\n")

    batch.run()
    again = batch.run()

    [result] = batch.results()
    assert {name: result[name] for name in theirs} == theirs
    assert result["cove_cove_answer"] == "Q1 is a painter."
    assert again.stderr.endswith(f"{batch.out}: 1 from earlier runs.\n")


def test_results_from_when_cells_were_trimmed_are_kept(batch):
    batch.write({"question": "Q1", "code": "x", "note": " y"})
    batch.run()
    batch.source = batch.folder / "questions.csv"
    batch.source.write_text('question,code,note\nQ1,  x," y"\nQ2,  x,\n')

    assert "1 complete, 1 from earlier runs" in batch.run().stderr
    assert batch.column("code") == ["x", "  x"]


def test_a_workbook_is_answered_and_its_title_is_named(batch):
    book, batch.source = openpyxl.Workbook(), batch.folder / "questions.xlsx"
    for row in [["Questions"], ["id", "question"], [1, "Q1"], [2, "Q2"]]:
        book.active.append(row)
    book.save(batch.source)

    assert "questions.xlsx:2: this is the header" in batch.run().stderr
    assert (batch.column("id"), batch.drafted()) == (["1", "2"], ["Q1", "Q2"])


def test_our_columns_have_one_name_throughout_a_file(batch):
    batch.write({"question": "Q1"}, {"question": "Q2", "status": "mine"})

    batch.run()

    assert batch.column("cove_status") == ["complete", "complete"]


def test_odd_characters_and_values_survive(batch):
    theirs = {"question": "Q1", "text": "a\u2028b\x85c\ud800", "nested": {"big": [10**30, None]}}
    batch.write(theirs)

    batch.run()

    assert batch.results()[0].items() >= theirs.items()


def test_failed_and_incomplete_rows_are_recorded_then_retried_without_doubling(batch):
    batch.server.respond = refusing("Draft: Q1", "Answer: What is Q3?")

    assert batch.run().exit_code == 3
    assert batch.column("status") == ["failed", "complete", "incomplete"]
    assert "not this one" in batch.column("error")[0]

    batch.server.respond = respond
    batch.server.reset()

    assert batch.run().exit_code == 0
    assert batch.drafted() == ["Q1", "Q3"]
    assert batch.column("id") == [1, 2, 3]
    assert batch.column("status") == ["complete"] * 3


def test_a_row_without_a_question_fails_alone_and_can_be_mended(batch):
    batch.write({"question": ""}, {"question": ["Q2"]}, {"question": "Q3"})

    batch.run()
    assert batch.column("status") == ["failed", "failed", "complete"]

    batch.write({"question": "Q1"}, {"question": "Q2"}, {"question": "Q3"})
    assert batch.run().exit_code == 0


def test_a_broken_input_is_refused_before_any_call(batch):
    batch.source.write_text('{"question": "Q1"}\n{"question": \n')

    run = batch.run()

    assert (run.exit_code, batch.server.log, batch.out.exists()) == (2, [], False)
    assert "questions.jsonl:2" in run.stderr


def test_a_second_process_is_refused_and_after_kill_9_the_same_command_resumes(batch):
    batch.ask(9)
    batch.server.respond = holding("Q2", "Q7")
    with batch.start() as first:
        try:
            wait_for(lambda: batch.lines() == 7)
            second = batch.run()
        finally:
            first.kill()
    assert second.exit_code == 2
    assert "Another run is writing" in second.stderr
    batch.server.respond = respond
    batch.server.reset()

    assert batch.run().exit_code == 0
    assert batch.drafted() == ["Q2", "Q7"]
    assert batch.column("id") == list(range(1, 10))


@pytest.mark.parametrize("whole_lines", [0, 2])
@pytest.mark.parametrize("torn_at", [3, 200, -1])
def test_a_torn_last_line_is_answered_again(batch, whole_lines, torn_at):
    batch.run()
    whole = batch.out.read_bytes()
    lines = whole.splitlines(keepends=True)
    batch.out.write_bytes(b"".join(lines[:whole_lines]) + lines[whole_lines][:torn_at])

    assert batch.run().exit_code == 0
    assert batch.out.read_bytes() == whole


def edit(name, old, new):
    def change(batch):
        path = batch.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return change


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (edit("graph.yaml", "answer.j2}", "answer.j2, max_tokens: 9}"), "another setup (graph"),
        (edit("pack/answer.j2", "Answer", "Reply"), "another setup (task"),
        (lambda batch: ["--set", "limit=16"], "another setup (settings"),
        (lambda batch: ["--model", f"openai:{batch.server.url}"], "another setup (model"),
        (lambda batch: ["--verifier", f"openai:{batch.server.url}"], "another setup (model"),
        (edit("questions.jsonl", "Q2", "Q9"), "row 2 of"),
        (lambda batch: batch.ask(2), "row 3 of"),
        (edit("results.jsonl", '"version": 1', '"version": 2'), "has format 2"),
        (edit("results.jsonl", '"id": 2', '"id": '), "results.jsonl:2: this line is not a result"),
    ],
)
def test_results_of_another_setup_or_input_are_never_mixed_in(batch, change, said):
    batch.run()
    options = change(batch) or []
    before = batch.out.read_bytes()

    run = batch.run(*options)

    assert run.exit_code == 2
    assert said in run.stderr
    assert batch.out.read_bytes() == before


def test_changed_evidence_is_refused(batch):
    evidence = batch.folder / "notes.md"
    evidence.write_text("Ann was born in Paris.")
    batch.write({"draft": "Hello!"})
    batch.server.respond = lambda prompt: "None"
    options = "--graph", "grounded", "--evidence", evidence
    batch.run(*options)
    evidence.write_text("Ann was born in Rome.")

    assert "another setup (evidence" in batch.run(*options).stderr


def test_rows_added_to_the_input_are_the_only_ones_answered(batch):
    batch.run()
    batch.ask(5)
    batch.server.reset()

    assert batch.run("--concurrency", "1").exit_code == 0
    assert batch.drafted() == ["Q4", "Q5"]


@pytest.mark.parametrize("text", ["my thesis", "my thesis\n", '{"question": "Q1"}\n', "[]\n"])
def test_a_file_that_is_not_ours_is_left_alone(batch, text):
    batch.out.write_text(text)

    assert batch.run().exit_code == 2
    assert batch.out.read_text() == text


@pytest.mark.parametrize("out", ["questions.jsonl", "pack", "graph.yaml/results.jsonl"])
def test_an_impossible_place_for_results_is_refused(batch, out):
    batch.out = batch.folder / out

    assert batch.run().exit_code == 2
    assert batch.server.log == []


def test_a_full_disk_leaves_whole_lines_and_the_run_resumes(batch):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    batch.ask(9)
    with batch.start(preexec_fn=small_disk) as process:
        said = process.stderr.read()

    assert process.returncode == 2
    assert said.startswith(f"Error: Cannot write {batch.out}")
    assert 0 < len(batch.results()) < 9
    assert batch.run().exit_code == 0
    assert batch.column("id") == list(range(1, 10))


def test_enough_rows_run_at_once_to_fill_the_server(batch):
    async def once_full(prompt):
        while batch.server.peak_in_flight < 128:
            await asyncio.sleep(0.05)
        return respond(prompt)

    batch.ask(130)
    batch.server.respond = once_full

    assert batch.run("--model", f"tgi:{batch.server.url}?timeout=10").exit_code == 0
    assert batch.server.counts["requests"] == 3 * 130  # none was turned away


def test_python_callers_get_progress_and_a_tally(batch):
    seen = []
    options = {"graph": batch.folder / "graph.yaml", "model": f"tgi:{batch.server.url}"}

    tally = run_batch(batch.source, batch.out, progress=lambda *at: seen.append(at), **options)

    assert +tally == {"complete": 3}
    assert seen == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_a_result_file_of_format_1_still_resumes(batch):
    batch.ask(1)
    batch.run()
    model = batch.results()[0]["cove"]["model"]  # it holds the server's port
    saved = json.loads(FIXTURES.joinpath("results-1.jsonl").read_text())
    saved["cove"]["model"] = model
    batch.out.write_text(f"{json.dumps(saved)}\n")

    assert batch.run().stderr == f"{batch.out}: 1 from earlier runs.\n"
