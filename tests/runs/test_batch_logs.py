"""`cove run` on logs: each row's own answer against its own contexts, and as a gate."""

import asyncio
import csv
import json
from importlib.util import find_spec

import pytest

from covegraph.evals.evaluation import evaluate
from covegraph.evals.runner import Runner
from covegraph.models import Model, Reply, Token
from covegraph.runs.batch import run_batch
from covegraph.runs.batch_setup import digest
from tests.batches import Batch
from tests.scripted import BIRTHPLACE, PROSE, PROSE_QUERY, Scripted
from tests.standin import StandIn

WARSAW, PARIS = "Marie Curie was born in Warsaw.", "Marie Curie was born in Paris."
RADIUM = "Marie Curie discovered radium in 1898."
DOCUMENT = {"page_content": WARSAW, "metadata": {"source": "curie.md"}}
SHAPES = {
    "ragas": {"user_input": BIRTHPLACE, "response": PARIS, "retrieved_contexts": [WARSAW, "Hi."]},
    "old ragas": {"question": BIRTHPLACE, "answer": PARIS, "contexts": [WARSAW]},
    "deepeval": {"input": BIRTHPLACE, "actual_output": PARIS, "retrieval_context": [WARSAW]},
    "deepeval with gold": {
        "input": BIRTHPLACE,
        "actual_output": PARIS,
        "expected_output": WARSAW,
        "retrieval_context": None,
        "context": [WARSAW],
    },
    "langsmith": {
        "inputs": {"question": BIRTHPLACE},
        "outputs": {"answer": PARIS, "contexts": [WARSAW]},
    },
    "langsmith, flattened": {
        "inputs.question": BIRTHPLACE,
        "outputs.answer": PARIS,
        "outputs.documents": [DOCUMENT],
        "reference.answer": WARSAW,
    },
}


def logged(answer, contexts=(WARSAW,)):
    return {"user_input": BIRTHPLACE, "response": answer, "retrieved_contexts": contexts}


class Log(Batch):
    def arguments(self, *more):
        given = ["run", self.source, "--out", self.out, "--model", f"tgi:{self.server.url}", *more]
        return list(map(str, given))

    def ours(self, name):
        return [result.get(f"cove_{name}", result[name]) for result in self.results()]

    def save(self, row, form):
        self.source = self.folder / f"log.{form.split()[0]}"
        if form == "json by columns":
            self.source.write_text(json.dumps({name: [value] for name, value in row.items()}))
        elif form == "json from pandas":
            self.source.write_text(json.dumps({name: {0: value} for name, value in row.items()}))
        elif form.startswith("json"):
            self.source.write_text(json.dumps(row))
        else:
            spell = json.dumps if form == "csv with json" else repr
            cells = [spell(v) if isinstance(v, list | dict) else v for v in row.values()]
            with self.source.open("w", newline="", encoding="utf-8-sig") as file:
                csv.writer(file).writerows([row, cells])


@pytest.fixture
def log(tmp_path):
    with StandIn(Scripted().respond) as server:
        yield Log(tmp_path, server)


@pytest.mark.parametrize(
    "form",
    ["jsonl", "json", "json by columns", "json from pandas", "csv with json", "csv from pandas"],
)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_logged_answer_is_checked_against_the_rows_contexts(log, shape, form):
    log.save(SHAPES[shape], form)

    run = log.run()

    assert run.exit_code == 0
    assert run.stderr.endswith("1 flagged and 0 verified, with 1 of 1 rows checked.\n")
    assert log.ours("draft") == [PARIS]
    assert WARSAW in log.ours("claims")[0][0]["citations"][0]["text"]


def test_rows_of_several_shapes_can_share_a_file(log):
    log.write(*(SHAPES[name] for name in ["ragas", "old ragas", "deepeval", "langsmith"]))

    assert "4 flagged and 0 verified" in log.run().stderr


def test_no_row_sees_another_rows_contexts_and_unsupported_text_is_kept(log):
    log.write(logged(RADIUM, [RADIUM]), logged(RADIUM, [WARSAW]))

    log.run()

    assert log.ours("verified") == [True, False]
    assert log.ours("flagged") == [False, True]
    assert log.ours("answer") == [RADIUM, RADIUM]


@pytest.mark.parametrize(
    ("cell", "source"),
    [
        (f"['Radium glows.'\n '{WARSAW}']", "context 2"),
        (f'["Radium\nglows.", "{WARSAW}"]', "context 2"),
        (f"[1] {WARSAW}", "context 1"),
        (json.dumps([{"lc": 1, "kwargs": DOCUMENT}]), "curie.md"),
    ],
)
def test_a_cell_of_contexts_is_read_as_its_writer_meant(log, cell, source):
    log.save(logged(WARSAW, cell), "csv")

    log.run()

    assert log.ours("claims")[0][0]["citations"][0]["source"].startswith(source)


@pytest.mark.parametrize("graph", ["grounded", "gated"])
def test_empty_or_broken_rows_do_not_stop_the_batch_and_are_never_verified(log, graph):
    rows = [logged(WARSAW, empty) for empty in ([], None, [" "])]
    rows += [logged(" "), {"user_input": PROSE_QUERY}, logged(WARSAW, '["cut'), logged(WARSAW, [7])]
    log.write(*rows, logged(WARSAW))

    run = log.run("--graph", graph)

    assert run.exit_code == 3
    assert log.ours("status") == ["complete"] * 3 + ["failed"] * 4 + ["complete"]
    assert log.ours("flagged")[:3] == [True] * 3
    assert "3 flagged and 1 verified, with 4 of 8 rows checked." in run.stderr
    assert "questions.jsonl:4: there is no answer to check" in log.ours("error")[3]


def test_column_maps_nested_fields(log):
    turns = [{"content": BIRTHPLACE}, {"content": "Wait."}, {"content": PARIS}]
    log.save({"Chat Turns": turns, "trace": {"Top-Hits": [WARSAW]}}, "csv with json")
    columns = "question=Chat Turns.0.content", "answer=Chat Turns.-1.content"

    run = log.run(*(f"--column={each}" for each in [*columns, "contexts=trace.Top-Hits"]))

    assert (log.ours("draft"), log.ours("flagged")) == ([PARIS], [True]), run.stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--column", "answer=respons"], "no row has the column 'respons'. Did you mean"),
        (["--column", "context=x"], "there is no role 'context'. Did you mean 'contexts'?"),
        (["--column", "response"], "Write it as answer=response"),
        (["--graph", "factored"], "would ignore the contexts under 'retrieved_contexts'"),
        *((["--fail-above", rate], "not a share from 0 to 1") for rate in ["5", "nan", "x%"]),
    ],
)
def test_a_wrong_option_is_refused_before_any_call(log, options, said):
    log.write(logged(WARSAW))

    run = log.run(*options)

    assert (run.exit_code, log.server.log, log.out.exists()) == (2, [], False)
    assert said in run.stderr


@pytest.mark.parametrize(
    ("row", "name", "options"),
    [
        ({"question": PROSE_QUERY, "answer": PARIS}, "answer", ["--fail-above", "1"]),
        ({"question": PROSE_QUERY, "answer": PARIS, "context": WARSAW}, "answer", []),
        ({"input": PROSE_QUERY, "output": PARIS}, "output", []),
        ({"inputs": {"query": PROSE_QUERY}, "outputs": {"answer": PARIS}}, "outputs.answer", []),
    ],
)
def test_a_column_that_could_be_gold_or_logged_is_refused_until_it_is_named(
    log, row, name, options
):
    log.write(row)

    refused = log.run(*options)

    assert refused.exit_code == 2
    assert f"--column answer={name} to check them, or --column gold={name}" in refused.stderr
    for role, draft in [("answer", PARIS), ("gold", PROSE)]:
        log.out = log.folder / f"{role}.jsonl"
        log.run(*options, "--column", f"{role}={name}")
        assert log.ours("draft") == [draft]


def test_columns_that_are_passed_over_are_named(log):
    log.write({"question": PROSE_QUERY, "answer": WARSAW, "bot said": PARIS})

    run = log.run()

    assert (run.exit_code, log.ours("draft")) == (0, [PROSE])
    assert "The column 'answer' is taken for gold" in run.stderr
    assert "Not read: 'bot_said'. To use one, give --column answer=NAME" in run.stderr


def test_results_of_another_choice_of_columns_are_never_mixed_in(log):
    log.write({**logged(WARSAW), "retry": PARIS})
    log.run()

    assert "another setup (columns" in log.run("--column", "answer=retry").stderr


def test_the_gate_counts_the_rows_of_earlier_runs(log):
    log.write(logged(PARIS))
    log.run()
    log.write(logged(PARIS), *[logged(WARSAW)] * 3)

    runs = [log.run("--fail-above", rate) for rate in ["0.24", "25%", "0"]]

    assert [run.exit_code for run in runs] == [1, 0, 1]
    assert all("1 flagged and 3 verified" in run.stderr for run in runs)


def test_the_gate_reads_our_columns_and_not_the_users(log):
    log.write({**logged(PARIS), "flagged": False, "verified": True, "claims": []})
    log.run()

    assert "1 flagged and 0 verified" in log.run("--fail-above", "0").stderr


def test_a_failed_row_does_not_pass_the_gate(log):
    log.write(logged(WARSAW), logged(""))

    run = log.run("--fail-above", "1")

    assert run.exit_code == 3
    assert "The gate failed: some rows are incomplete or failed." in run.stderr


def test_a_file_in_which_nothing_was_checked_does_not_pass_the_gate(log):
    log.write({"question": BIRTHPLACE, "response": PARIS})

    run = log.run("--fail-above", "1", "--graph", "baseline")

    assert run.exit_code == 1
    assert "The gate failed: nothing was checked." in run.stderr


@pytest.mark.skipif(not find_spec("ray"), reason="needs the extra 'ray'")
def test_the_gate_holds_on_ray(log, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setenv("HOME", str(log.folder))  # Ray keeps its own token there
    log.write(logged(PARIS), logged(WARSAW), logged(RADIUM, []))

    with log.start("--ray", "1", "--fail-above", "0.5") as run:
        said = run.communicate(timeout=240)[1]

    assert run.returncode == 1, said
    assert "2 flagged and 1 verified, with 3 of 3 rows checked." in said
    assert log.ours("answer")[2] == RADIUM


class Agreeing(Model):
    name = "nli:agreeing"

    async def complete(self, request):
        return Reply("True", tokens=(Token("True", -0.01, {"True": -0.01}),))


@pytest.fixture
def judge_only(log, monkeypatch):
    """The options for a graph that calls only its judge, beside a model that must stay unloaded."""

    async def download(name):
        pytest.fail(f"{name} was fetched")

    monkeypatch.setattr("covegraph.models.embedded.local.locate", download)
    graph = log.folder / "judge_only.yaml"
    graph.write_text(JUDGE_ONLY)
    return {"graph": graph, "model": "local:nobody/nothing", "judge": Agreeing()}


JUDGE_ONLY = """\
extends: baseline
nodes:
  stated: {kind: set, value: "[{'statement': draft, 'claim': draft}]"}
  found: {kind: retrieve, over: stated, by: statement}
  judged: {kind: judge, over: found}
  decided: {kind: decide, over: judged, confidence: support, confirm: agreed, refute: disputed}
output: {answer: draft, claims: decided}
"""


def test_a_batch_that_calls_only_the_judge_fetches_no_language_model(log, judge_only):
    log.write(logged(WARSAW))

    assert run_batch(log.source, log.out, **judge_only)["checked"] == 1
    assert run_batch(log.source, log.out, **judge_only)["kept"] == 1


def test_an_eval_that_calls_only_the_judge_fetches_no_language_model(log, judge_only):
    log.write({**logged(WARSAW), "spans": []})
    runner = Runner(model=judge_only["model"], cache=log.folder / "replies.sqlite")

    graphs = [str(judge_only["graph"])]
    report = asyncio.run(evaluate(log.source, graphs, runner, judge=judge_only["judge"]))

    assert (report.model, report.scores()["errors"]) == ("nli:agreeing", [])


def test_an_older_result_that_names_the_embedded_model_by_its_weights_resumes(
    log, judge_only, monkeypatch
):
    async def weights(model):
        return "gguf 0123 raw"

    log.write({"draft": WARSAW})
    (notes := log.folder / "notes.md").write_text(WARSAW)
    run_batch(log.source, log.out, evidence=notes, **judge_only)
    [result] = log.results()
    del result["cove"]["columns"], result["flagged"], result["verified"], result["score"]
    result["cove"]["model"] = f"#{digest(['gguf 0123 raw'] * 2 + ['nli:agreeing'])[:8]}"
    log.out.write_text(f"{json.dumps(result)}\n")
    monkeypatch.setattr("covegraph.models.embedded.local.LocalModel.identity", weights)

    tally = run_batch(log.source, log.out, evidence=notes, **judge_only)

    assert +tally == {"kept": 1, "checked": 1}
