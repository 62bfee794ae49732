"""`cove eval` on a stand-in server, with a small graph that rates each item of a list."""

from pathlib import Path

import pytest

from covegraph.evals.report import Report
from covegraph.runs import store
from tests.prompts import read
from tests.rated import ROWS, cove, respond, scores
from tests.rated import server as server  # a fixture
from tests.standin import StandIn


def pick(summary, names):
    return [summary[name] for name in names.split()]


def test_variants_share_one_draft_and_rival_drafters_write_their_own(server):
    report = scores("--graph rated.yaml,rated.yaml:threshold=0.7,zero_shot --no-cache")
    assert [pick(each, "graph right wrong calls") for each in report["results"]] == [
        ["rated.yaml", 1, 0.5, 4],
        ["rated.yaml:threshold=0.7", 1, 0, 4],
        ["zero_shot", 0.5, 1.5, 1],
    ]
    assert pick(report["draft"], "precision calls") == [0.5, 1]
    assert [(step, given["query"]) for step, given in map(read, server.prompts)].count(
        ("draft", "Name some poets.")
    ) == 1
    rated = report["results"][0]
    assert pick(rated, "right_kept wrong_removed") == pytest.approx([2 / 3, 2 / 3])
    assert pick(rated, "accuracy_in_list accuracy_alone") == pytest.approx([3 / 6, 4 / 6])


def test_a_rows_own_draft_is_used(server):
    report = scores("--graph rated.yaml --offset 1 --limit 1", [{**r, "draft": "Cy"} for r in ROWS])
    assert pick(report["results"][0], "precision calls") == [1, 1]
    assert server.prompts == ["Rate Cy"]


def test_a_rerun_calls_no_model_and_reports_the_same_cost(server):
    first = scores("--graph rated.yaml")
    server.reset()
    assert scores("--graph rated.yaml") == first
    assert first["results"][0]["seconds"] > 0 and not server.prompts


def test_a_failed_question_is_counted_and_shown(server):
    rows = [*ROWS, {"id": "[bold]\x1b[2J", "question": "Name some ghosts.", "answers": ["Ann"]}]
    report = scores("--graph rated.yaml", rows, status=3)
    assert pick(report["results"][0], "failed right") == [1, 2 / 3]
    table = cove("eval --graph rated.yaml", rows, status=3).stdout
    assert "rated.yaml failed on [bold]\ufffd[2J: No draft" in table


def test_controls_keep_as_many_items_without_verifying(server):
    report = scores("--graph rated.yaml --controls --plot plot.svg")
    assert [pick(each, "graph right wrong") for each in report["controls"]] == [
        ["draft cut like rated.yaml", 0, 1.5],
        ["draft's first, like rated.yaml", 0.5, 1],
        ["draft's likeliest, like rated.yaml", 0, 1.5],
    ]
    curve = report["results"][0]["curve"]
    assert curve[1] == {"threshold": 0.8, "precision": 1, "right_kept": pytest.approx(2 / 3)}
    assert "Right answers kept" in Path("plot.svg").read_text()


def test_the_probability_control_says_when_a_fixed_draft_has_none(server):
    report = scores("--graph rated.yaml --controls", [{**row, "draft": "Cy"} for row in ROWS])
    assert len(report["controls"]) == 2 and "unavailable" in report["notes"][0]


def test_the_saved_report_has_every_answer_and_trace(server):
    cove("eval --graph rated.yaml")
    outcome = store.read(store.find(), Report).questions[1].outcomes["rated.yaml"]
    assert (outcome.answer, outcome.right, outcome.wrong) == ("Yul, Cy", ["Cy"], ["Yul"])
    assert len(outcome.trace.calls) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--graph baseline,factord", "Did you mean 'factored'?"),
        ("--graph rated.yaml:treshold=1", "Did you mean 'threshold'?"),
        ("--graph rated.yaml --set treshold=1", "Did you mean 'threshold'?"),
        ("--graph rated.yaml --plot plot.txt", "End the name in .png"),
        ("--graph rated.yaml --offset 2", "has only 2 rows"),
        ("--graph rated.yaml --judge nli", "would ignore the judge"),
    ],
)
def test_mistakes_are_refused_before_any_model_call(server, options, message):
    assert message in cove(f"eval {options}", status=2).stderr
    assert not server.prompts


def test_factscore_judges_atomic_facts_on_a_model_of_its_own(server):
    rows = [
        {"entity": "Ann", "rarity": "frequent", "reference": "Ann sang.", "draft": "She sang."},
        {"entity": "Di", "rarity": "rare", "reference": "Di sang and ran far."},
    ]
    rows[1]["draft"] = "She sang and ran home. She sang and flew."
    with StandIn(respond) as judge:
        options = f"--graph baseline --judge tgi:{judge.url}?mode=raw --plot plot.png"
        report = scores(options, rows)
    [result] = report["results"]
    assert pick(result, "factscore facts") == pytest.approx([(1 + 1 / 3) / 2, 2])
    by_rarity = [(name, each["factscore"]) for name, each in result["by_rarity"].items()]
    assert by_rarity == [("rare", 1 / 3), ("frequent", 1)]
    assert report["notes"][0].startswith(f"Judge: tgi:{judge.url}")
    assert not server.prompts and len(judge.prompts) == len(set(judge.prompts))


def test_running_the_judge_on_labelled_text_measures_its_agreement(server):
    labels = {"She sang.": "accurate", "She ran home.": "accurate", "She flew.": "major_inaccurate"}
    claims = [{"text": text, "label": label} for text, label in labels.items()]
    row = {"text": " ".join(labels), "claims": claims, "reference": "Ann sang and ran far."}
    report = scores("--graph factscore", [row])
    assert pick(report["results"][0], "agreement true_standing false_flagged") == [2 / 3, 0.5, 1]
    assert report["draft"]["auc_pr"] == 1 / 3
    assert [control["graph"] for control in report["controls"]] == ["word overlap"]


@pytest.mark.model
def test_the_nli_judge_tells_supported_from_unsupported(server):
    labels = {"Ann Berg was a singer.": "true", "Ann Berg was born in Rome.": "false"}
    claims = [{"text": text, "label": label} for text, label in labels.items()]
    reference = "Ann Berg, born in Oslo, was a Norwegian singer."
    row = {"text": " ".join(labels), "claims": claims, "reference": reference}
    report = scores("--graph factscore:atomic=false --judge nli", [row])
    assert report["results"][0]["agreement"] == 1


@pytest.mark.model
def test_ner_reduces_a_chatty_reply_to_its_names(server):
    pytest.importorskip("transformers")
    server.respond = lambda prompt: "Some poets are Emily Dickinson and of course Walt Whitman."
    rows = [{"question": "Name some poets.", "answers": ["Emily Dickinson", "Walt Whitman"]}]
    report = scores("--graph zero_shot:ner=true", rows)
    assert pick(report["results"][0], "right wrong") == [2, 0]
