"""An item has to meet each condition of its list, and is asked no more than that takes."""

import pytest

from covegraph.models import CachedModel
from tests.gated import KEEP, each, run
from tests.scripted import Scripted

QUERY = "Name some painters who were born in Florence"
DRAFT = "Cimabue, Raphael, Dante, Lippi"
CONDITIONS = """___ was born in Florence. | Florence | Where was ___ born?
___ is a painter. | painter | What was the job of ___?"""
FACTS = {
    "Cimabue": ("Florence", "A painter"),
    "Raphael": ("Urbino", "A painter"),
    "Dante": ("Florence", "A poet"),
    "Lippi": ("Florence", "A monk"),
}


def model(concurrency):
    using = Scripted(
        conditions=CONDITIONS,
        answers={f"Where was {name} born?": town for name, (town, _) in FACTS.items()}
        | {f"What was the job of {name}?": job for name, (_, job) in FACTS.items()},
        explain={"What was the job of Lippi?": "Lippi was a monk and a painter."},
    )
    using.concurrency = concurrency
    return using


@pytest.mark.parametrize(
    ("concurrency", "settings", "questions"), [(4, {}, 7), (8, {}, 8), (4, KEEP, 8)]
)
def test_a_failed_item_is_passed_over_only_where_it_goes_anyway_and_calls_would_queue(
    concurrency, settings, questions
):
    run(DRAFT, using := model(concurrency), QUERY, settings=settings)

    assert len(using.asked("recall")) == questions


@pytest.mark.parametrize("concurrency", [4, 8])
def test_the_answer_is_the_same_either_way(concurrency):
    assert run(DRAFT, model(concurrency), QUERY)["answer"] == "Cimabue, Lippi"


def test_a_claim_that_was_passed_over_says_so(tmp_path):
    result = run(DRAFT, CachedModel(model(4), tmp_path / "replies.sqlite"), QUERY)

    [claim] = [claim for claim in result["claims"] if not claim["findings"]]
    assert (claim["statement"], claim["verdict"]) == ("Raphael is a painter.", "unverified")
    assert claim["note"] == "Not asked, since the item fails another condition."


def test_an_item_whose_name_is_all_small_words_is_asked_about():
    using = Scripted(
        conditions="___ is a band. | band | What is ___?",
        answers={"What is The Who?": "A band", "What is Queen?": "A band"},
        judge="True",
    )

    assert each(run("The Who, Queen", using, "Name some bands"), "verdict") == ["consistent"] * 2
