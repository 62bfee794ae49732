"""The scorers against worked examples of their definitions."""

import math

import pytest
from pytest import approx

from covegraph.evals.answers import Gold
from covegraph.evals.data import Example
from covegraph.evals.facts import score_facts
from covegraph.evals.labels import score_labels, word_overlap
from covegraph.evals.metrics import measure, summarize
from covegraph.evals.report import Question
from covegraph.results import NOTHING_CONFIRMED


def outcome(gold, answer, draft=None, scoring="list"):
    gold = Gold(gold, scoring)
    return gold.score(gold.items(answer), gold.items(draft or answer))


def claim(text, part, confidence, verdict="consistent", value=None):
    span = [text.index(part), text.index(part) + len(part)]
    return {"span": span, "confidence": confidence, "verdict": verdict, "value": value}


def test_list_precision_is_micro_averaged_over_folded_names():
    metrics = measure(
        [
            outcome(["Amélie (2001 film)", "Up"], "AMELIE, Cars, Jaws, amélie"),
            outcome(["New York"], "New York"),
            outcome(["New York"], "York"),
            outcome(["Oslo"], NOTHING_CONFIRMED),
        ]
    )
    assert (metrics["precision"], metrics["right"], metrics["wrong"]) == (2 / 5, 2 / 4, 3 / 4)
    assert metrics["abstained"] == 1 / 4


def test_multispanqa_scores_follow_the_official_definition():
    metrics = measure(
        [
            outcome(["The Beatles", "U.S."], "beatles, US, Queen", scoring="qa"),
            outcome(["Dave Stewart", "Gaskin"], "Stewart", scoring="qa"),
            outcome(["Mars"], NOTHING_CONFIRMED, scoring="qa"),  # adds 1 to each denominator
        ]
    )
    assert [metrics[name] for name in ("precision", "recall", "f1")] == approx([0.4, 0.4, 0.4])
    # "queen" shares one letter with a gold span; "gaskin" shares one with "stewart".
    precision, recall = (1 + 1 + 1 / 5 + 1) / 5, (1 + 1 + 7 / 12 + 1 / 6) / 5
    assert metrics["partial_precision"] == approx(precision)
    assert metrics["partial_recall"] == approx(recall)
    assert metrics["partial_f1"] == approx(2 * precision * recall / (precision + recall))


def test_corrected_answers_are_not_counted_as_kept():
    metrics = measure([outcome(["Ann", "Bob", "Cy"], "Ann, Cy, Xi, Zoe", "Ann, Bob, Xi, Yul")])
    names = "right_kept", "wrong_removed", "corrected_right", "corrected_wrong"
    assert [metrics[name] for name in names] == [0.5, 0.5, 1, 1]


def test_deleting_everything_is_no_win():
    metrics = measure([outcome(["Ann"], NOTHING_CONFIRMED, "Ann, Xi")])
    assert (metrics["precision"], metrics["right_kept"], metrics["abstained"]) == (None, 0, 1)


def test_factscore_averages_over_the_answers_that_do_not_abstain():
    metrics = measure(
        [score_facts(["a"] * 9, ["b"] * 3), score_facts(["a"], ["b"] * 4), score_facts([], [])]
    )
    assert metrics["factscore"] == approx((0.75 + 0.2) / 2)
    assert metrics["factscore_penalised"] == approx((0.75 + 0.2 * math.exp(1 - 10 / 5)) / 2)
    assert (metrics["facts"], metrics["abstained"]) == approx((8.5, 1 / 3))


def test_a_corrected_fact_is_not_a_kept_one():
    draft = score_facts(["She sang.", "She wrote."], ["Born in Rome.", "She flew."])
    metrics = measure([score_facts(["She sang.", "Born in Oslo."], [], draft, ["Oslo"])])
    assert [metrics[n] for n in ("right_kept", "corrected_right", "wrong_removed")] == [0.5, 1, 1]


def test_auc_pr_scores_a_sentence_by_its_least_confident_claim():
    text = "Ann sang in Rome. Bob ran. Cy flew. Di swam."
    labels = (
        ("Ann sang in Rome.", False),
        ("Bob ran.", True),
        ("Cy flew.", False),
        ("Di swam.", True),
    )
    example = Example("1", "", "", text=text, labels=labels, reference="Bob ran and Di swam.")
    claims = [
        claim(text, *each) for each in [("sang", 1), ("Rome", 0.1), ("ran", 0.2), ("Di", 0.9)]
    ]
    checked = measure([score_labels(example, {"answer": text, "claims": claims})])
    assert checked["auc_pr"] == approx((1 / 1 + 2 / 3) / 2)
    assert measure([score_labels(example, None)])["auc_pr"] == checked["chance"] == 0.5
    assert measure([word_overlap(example)])["auc_pr"] == 1
    assert checked["auc_roc"] == 3 / 4
    assert measure([score_labels(example, None)])["auc_roc"] == 1 / 2


@pytest.mark.parametrize(
    ("answer", "standing"),
    [("Ann was born in 1900 in Oslo. She sang.", 1), ("She sang.", 0.5)],
)
def test_a_true_claim_stands_unless_it_is_refuted_or_edited_away(answer, standing):
    text = "Ann was born in 1900 in Rome. She sang."
    labels = ("Ann was born in 1900.", True), ("Ann was born in Rome.", False), ("Ann sang.", True)
    claims = [claim(text, text[:29], 0.1, "inconsistent", "Rome")]
    example = Example("1", "", "", text=text, labels=labels)
    metrics = measure([score_labels(example, {"answer": answer, "claims": claims})])
    assert (metrics["true_standing"], metrics["false_flagged"]) == (standing, 1)


def test_intervals_are_paired_so_a_small_steady_gain_shows():
    questions = []
    for number in range(30):
        gold = ["Ann", "Bob", "Cy"] if number % 2 else ["Ann"]
        draft = "Ann, Bob, Cy, Xi, Yul, Zoe, Ulf, Vic, Wes, Tom"
        outcomes = {"draft": outcome(gold, draft), "g": outcome(gold, draft[:-5], draft)}
        questions.append(Question(id=str(number), query="?", outcomes=outcomes))
    own, draft = summarize("g", questions), summarize("draft", questions)
    assert own.intervals["precision"][0] < draft.intervals["precision"][1]
    assert 0 < own.gains["precision"][0] < 2 / 9 - 2 / 10 < own.gains["precision"][1]
