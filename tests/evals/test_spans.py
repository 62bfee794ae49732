"""`cove eval` on answers with wrong spans, each with contexts of its own."""

import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from covegraph import viewer
from covegraph.cli import main
from covegraph.evals.data import read_examples
from covegraph.runs import store
from tests.scripted import Scripted
from tests.standin import StandIn

WARSAW, PARIS = "Marie Curie was born in Warsaw.", "Marie Curie was born in Paris."
RADIUM = "Marie Curie discovered radium in 1898."
CITY = {"start": 24, "end": 29, "label": "conflict"}


def row(text, spans=(), contexts=(WARSAW, RADIUM)):
    return {"question": "Who was Curie?", "text": text, "contexts": contexts, "spans": spans}


ROWS = [
    row(f"{PARIS} {RADIUM}", [CITY]),  # caught
    row(PARIS, [CITY], [PARIS]),  # missed, since its own context agrees
    row(WARSAW),
    row(RADIUM),
    row(RADIUM, contexts=[WARSAW]),  # a false alarm
]


@pytest.fixture
def cove(tmp_path):
    def run(rows, *options):
        file = tmp_path / "rows.jsonl"
        file.write_text("".join(f"{json.dumps(each)}\n" for each in rows))
        given = ["eval", str(file), "--model", f"tgi:{server.url}", "--no-cache", *options]
        return CliRunner().invoke(main, given, catch_exceptions=False)

    with StandIn(Scripted().respond) as server:
        yield run


def test_answers_and_sentences_are_scored_by_their_spans(cove):
    scores = json.loads(cove(ROWS, "--json").stdout)

    [graph], [control] = scores["results"], scores["controls"]
    expected = {
        "precision": 1 / 2,
        "recall": 1 / 2,
        "f1": 1 / 2,
        "balanced_accuracy": (1 / 2 + 2 / 3) / 2,
        "clean_unflagged": 3 / 4,
        "clean_unaltered": 1,
        "wrong_flagged": 1 / 2,
    }
    assert (scores["scoring"], graph["graph"]) == ("spans", "grounded")
    assert {name: graph[name] for name in expected} == pytest.approx(expected)
    assert {*expected, "auc_roc"} <= graph["intervals"].keys()
    assert control["graph"] == "flag everything"
    assert (control["f1"], control["balanced_accuracy"]) == pytest.approx((4 / 7, 0.5))


def test_the_score_ranks_faulty_answers_below_clean_ones(cove):
    scores = json.loads(cove([ROWS[0], ROWS[2]], "--json").stdout)

    assert (scores["results"][0]["auc_roc"], scores["draft"]["auc_roc"]) == (1, 0.5)


def test_the_tables_and_the_saved_page_show_the_scores(cove):
    printed = cove(ROWS).stdout

    assert all(word in printed for word in ["balanced accuracy", "not altered", "flag everything"])
    assert f"Missed: {PARIS}" in viewer.html(viewer.open_saved(store.find()))


def test_contexts_reach_any_graph_that_retrieves_in_any_scoring(cove):
    asked = {"question": "Who wrote Dracula?", "draft": "Mary Shelley", "answers": "Mary Shelley"}
    rows = [{**asked, "contexts": ["Mary Shelley wrote Dracula."]}]

    scores = json.loads(cove(rows, "--graph", "gated,factored", "--json").stdout)

    assert (scores["scoring"], scores["results"][0]["f1"]) == ("qa", 1)
    assert "The rows' contexts were not read by factored." in scores["notes"]


@pytest.mark.parametrize(
    ("spans", "said"),
    [
        ("Paris", "'spans' is not a list"),
        ([{"start": 3}], "span 1 has no whole numbers"),
        ([CITY, {"start": "1", "end": 4.5}], "span 2 has no whole numbers"),
        ([[5, 5]], "span 1 runs from 5 to 5"),
        ([[-1, 5]], "span 1 runs from -1 to 5"),
        ([[5, 31]], "span 1 runs from 5 to 31, in a text of 30 characters"),
        ([{**CITY, "text": "Marie"}], "span 1 quotes 'Marie', but the text there is 'Paris'"),
        (None, "this row has no span labels"),
    ],
)
def test_bad_spans_are_refused_with_their_line(cove, spans, said):
    run = cove([row(WARSAW), row(PARIS, spans)])

    assert run.exit_code == 2
    assert f"rows.jsonl:2: {said}" in run.stderr


def test_spans_keep_their_words_in_a_padded_text_and_in_a_table(tmp_path):
    file = tmp_path / "rows.csv"
    with file.open("w", newline="") as out:
        csv.writer(out).writerows(
            [["asked", "said", "found", "bad"], ["Q", f"\n {PARIS}", [WARSAW], [[26, 31]]]]
        )
    columns = {"question": "asked", "answer": "said", "contexts": "found", "spans": "bad"}

    [example] = read_examples(str(file), columns=columns)

    assert [example.text[start:end] for start, end in example.spans] == ["Paris"]
    assert example.contexts == ({"source": "context 1", "text": WARSAW},)


@pytest.mark.parametrize(
    ("more", "draft", "gold"),
    [({}, None, "A"), ({"contexts": ["C"]}, None, "A"), ({"ground_truth": "B"}, "A", "B")],
)
def test_an_answer_is_the_gold_unless_another_column_is(tmp_path, more, draft, gold):
    Path(file := tmp_path / "rows.json").write_text(
        json.dumps([{"question": "Q", "answer": "A", **more}])
    )

    [example] = read_examples(str(file))

    assert (example.draft, example.gold) == (draft, (gold,))
