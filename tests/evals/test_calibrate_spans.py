"""`cove calibrate` on answers with wrong spans: it fits the weights of `grounded`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import covegraph
from covegraph.cli import main
from tests.scripted import Scripted
from tests.standin import StandIn


def row(n, said, wrong):
    text = f"Ferry {n} {said}."
    spans = [[0, len(text)]] * wrong
    return {"text": text, "contexts": [f"Ferry {n} leaves the pier at noon."], "spans": spans}


# The judge knows neither wording. These labels pass one new word, and mark several.
LOOSE, INVENTED = "quits the pier at noon", "serves free hot lunches and cold drinks"
ROWS = [row(n, INVENTED if n % 2 else LOOSE, n % 2) for n in range(30)]


@pytest.fixture
def calibrate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(rows, *options):
        Path("rows.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in rows))
        given = ["calibrate", "rows.jsonl", "--model", f"tgi:{server.url}", *options]
        return CliRunner().invoke(main, given, catch_exceptions=False)

    with StandIn(Scripted().respond) as server:
        yield run


def flags(graph, said):
    loaded = covegraph.load(graph, model=Scripted(), settings={"unverified": "keep"})
    example = row(77, said, False)
    evidence = [{"source": "notes", "text": example["contexts"][0]}]
    return loaded.invoke({"draft": example["text"], "evidence": evidence})["flagged"]


def test_the_fitted_graph_flags_as_the_labels_do(calibrate):
    report = json.loads(calibrate(ROWS, "--json").stdout)

    assert (report["before"]["balanced_accuracy"], report["after"]["balanced_accuracy"]) == (0.5, 1)
    assert flags("grounded", LOOSE) and not flags("calibrated.yaml", LOOSE)
    assert flags("calibrated.yaml", INVENTED)


def test_it_leaves_the_graphs_other_settings_alone(calibrate):
    calibrate(ROWS)

    written = Path("calibrated.yaml").read_text()
    assert "weights:" in written and "correct:" not in written and "unverified:" not in written


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        (ROWS[:12], [], "6 faulty and 6 clean answers. Label at least 10 of each"),
        (ROWS, ["--graph", "gated"], "no 'decide' node with 'weights'"),
        (ROWS, ["--precision", "0.8"], "leave --precision out"),
        ([{"question": "Who?", "answers": ["Ann"]}], [], "give --precision"),
    ],
)
def test_rows_that_cannot_be_fitted_are_refused(calibrate, rows, options, said):
    done = calibrate(rows, *options)

    assert (done.exit_code, said in " ".join(done.stderr.split())) == (2, True)
    assert not Path("calibrated.yaml").exists()


@pytest.mark.parametrize("command", [["eval"], ["run", "--out", "out.jsonl"], ["calibrate"]])
def test_a_file_of_rows_is_not_its_own_evidence(calibrate, command):
    log = [{"question": "When?", "response": r["text"], "spans": r["spans"]} for r in ROWS]
    Path("rows.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in log))

    done = CliRunner().invoke(main, [command[0], "rows.jsonl", *command[1:], "--evidence", "."])

    assert "cannot be its own evidence" in " ".join(done.stderr.split())
