"""The default judge itself, on claims that share almost every word with their evidence."""

import pytest

from tests.gated import KEEP, each, run
from tests.scripted import Scripted

pytestmark = pytest.mark.model


def verdicts(draft, notes):
    using = Scripted(claims=f"{draft} | What is on record?", mend="None")
    return each(run(draft, using, query="", notes=notes, judge="nli", settings=KEEP), "verdict")


@pytest.mark.parametrize(
    ("draft", "notes"),
    [
        ("Ida Brandt was murdered in 1950.", "Ida Brandt was not murdered; she died in 1950."),
        ("Norvik acquired Orla.", "Orla acquired Norvik."),
        ("The ferry does not stop at Tarvik.", "The ferry stops at Tarvik."),
        ("Take 20 mg daily.", "Take 20 mcg daily."),
        ("The pot holds 5 litres.", "The pot holds 5 quarts."),
        ("The index changed by 12 points.", "The index changed by −12 points."),
    ],
)
def test_a_falsehood_is_refuted(draft, notes):
    assert verdicts(draft, notes) == ["inconsistent"]


@pytest.mark.parametrize(
    ("draft", "notes"),
    [
        ("The ferry did not begin in 2001.", "The ferry began in 1994."),
        ("The trial lasts two weeks.", "The trial lasts 14 days."),
        ("The rent rose by 2.4%.", "Die Miete stieg um 2,4 %."),
    ],
)
def test_a_truth_in_other_words_is_confirmed(draft, notes):
    assert verdicts(draft, notes) == ["consistent"]


def test_a_statement_of_which_only_a_part_holds_is_not_confirmed():
    draft = "The canal opened in 1914 and links the Atlantic and Pacific oceans."

    assert verdicts(draft, "The canal opened in 1914.") == ["unverified"]
