import pytest

from covegraph.spec.sandbox import evaluate
from covegraph.text.words import fold, mentions


@pytest.mark.parametrize(
    ("text", "value", "found"),
    [
        ("Was he born in ZÜRICH?", "Zurich", True),
        ("Was it on May 4, 1929?", "4 May 1929", True),
        ("Was it on May 4, 1929?", "1929", True),
        ("Is it 1200 km long?", "1,200 km", True),
        ("What was Curie's field?", "Curie", True),
        ("他生于东京。", "东京", True),
        ("Is it in Yorkshire?", "York", False),
        ("It has 19450 seats.", "1945", False),
        ("It is 3.5 m long.", "5", False),
        ("It uses C++.", "C", False),
        ("Anything", "", False),
    ],
)
def test_a_mention_is_whole_words_in_any_order(text, value, found):
    assert mentions(text, value) is found


def test_folding_drops_case_accents_and_punctuation():
    assert fold(" Łódź,  the U.S. & O’Neill's Straße! ") == "lodz the us and oneill strasse"


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("York", "New York", False),
        ("1945", "19450", False),
        ("Paris", "not in Paris", False),
        ("", "", False),
        ("Zurich", "Zürich", True),
        ("4 May 1929", "May 4, 1929", True),
    ],
)
def test_two_votes_make_a_majority_only_if_they_give_the_same_value(one, other, agree):
    assert evaluate("votes | majority", {"votes": [one, other]}) == (one if agree else None)
