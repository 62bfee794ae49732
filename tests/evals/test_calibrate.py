import json
import random
from pathlib import Path
from statistics import fmean

import pytest

from covegraph.evals.bound import THRESHOLDS, candidate, choose, questions_needed
from tests.rated import ROWS, cove, scores
from tests.rated import server as server  # a fixture

with_server = pytest.mark.usefixtures("server")


def candidates(questions, delta):
    """Each question is a list of (confidence, whether the item is right)."""
    return [
        candidate(
            t, [[right for level, right in items if level >= t] for items in questions], delta
        )
        for t in THRESHOLDS
    ]


def question(draw):
    """Many claims that are right or wrong together, the more often right the more confident."""
    confidence = draw.random()
    return [(confidence, draw.random() < confidence)] * draw.randint(1, 12)


def test_the_guarantee_holds_when_the_claims_of_a_question_err_together():
    draw, target, delta, broken, chose = random.Random(0), 0.71, 0.1, [], []
    for _ in range(150):
        chosen = choose(candidates([question(draw) for _ in range(250)], delta), target)
        chose.append(chosen is not None)
        broken.append(chosen is not None and (1 + chosen.threshold) / 2 < target)
    assert fmean(broken) <= delta
    assert fmean(chose) > 0.7


def test_trying_many_thresholds_does_not_find_a_lucky_one():
    draw, delta = random.Random(0), 0.1

    def noise():
        return [(draw.random(), draw.random() < 0.69)] * 10

    lucky = [choose(candidates([noise() for _ in range(60)], delta), 0.7) for _ in range(150)]
    assert fmean(chosen is not None for chosen in lucky) <= delta


def test_a_flawless_record_is_bounded_exactly():
    [bound] = {each.bound for each in candidates([[(1, True)] * 50] * 20, 0.1)}
    assert bound == pytest.approx((0.1 / len(THRESHOLDS)) ** (1 / 20))
    assert questions_needed(1, 0.79, 0.1) == 20


@with_server
def test_the_graph_that_it_writes_reaches_the_precision():
    result = cove(
        "calibrate --graph rated.yaml --precision 0.6 --out out/safe.yaml --json", ROWS * 5
    )
    assert json.loads(result.stdout)["chosen"]["threshold"] == 0.7
    assert "  correct: false\n" in Path("out/safe.yaml").read_text()
    assert scores("--graph out/safe.yaml")["results"][0]["precision"] == 1


def test_trying_every_threshold_costs_one_run_even_without_the_cache(server):
    cove("calibrate --graph rated.yaml --precision 0.8 --no-cache", status=1)
    assert len(server.prompts) == 2 + 6


def test_the_default_graph_says_so_when_it_confirms_nothing(server):
    server.respond = lambda prompt: " ?"
    result = cove("calibrate --precision 0.5", [{**ROWS[0], "draft": "Ann"}], status=1)
    assert "gated:threshold=0.9" in result.stderr
    assert "The most they support is 0.00" in result.stdout


@with_server
def test_it_says_when_the_data_cannot_support_the_target():
    result = cove("calibrate --graph rated.yaml --precision 0.8", ROWS, status=1)
    assert "cannot support precision 0.8" in result.stdout
    assert "label about 21 questions" in result.stdout
    assert not Path("calibrated.yaml").exists()


@with_server
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--graph factored", "has no 'threshold' setting"),
        ("--graph rated.yaml --set threshold=0.5", "Leave it out"),
        ("--out rated.yaml", "calibration did not write it"),
    ],
)
def test_mistakes_are_refused(options, message):
    assert message in cove(f"calibrate --precision 0.8 {options}", status=2).stderr
