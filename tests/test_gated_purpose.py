"""Queries that ask for no facts: their answers come through whole, and are listed as unchecked."""

import pytest

from covegraph.results import NOTHING_CONFIRMED
from tests.scripted import Scripted
from tests.test_gated import run

STORY = "In 1305 Sir Edmund met a dragon. It had golden scales."
VIEW = "Summer brings long days. Winter brings snow."


class Earnest(Scripted):
    """Takes every sentence for a fact, and knows none."""

    def __init__(self, purpose):
        super().__init__()
        self.purpose = purpose

    def _factual(self, *_):
        return "fact"


@pytest.mark.parametrize(
    ("query", "draft", "purpose"),
    [
        ("Tell me a short story about a dragon.", STORY, "fiction"),
        ("Do you think summer is better than winter?", VIEW, "opinion"),
        ("Give me two ideas for dinner.", "1. Lentil soup\n2. Fried rice", "opinion"),
        ("Which is nicer, a cat or a dog?", "dog", "opinion"),
    ],
)
def test_fiction_and_opinions_come_through_as_unchecked(query, draft, purpose):
    result = run(draft, using=Earnest(purpose), query=query)

    assert (result["answer"], result["claims"]) == (draft, [])
    assert result["unchecked"] == [[0, len(draft)]]


@pytest.mark.parametrize(
    ("query", "draft", "purpose"),
    [
        ("Do you think summer is better than winter?", VIEW, "facts"),
        ("Do you think salt cures colds?", "Salt cures colds.", "opinion"),
        ("Who wrote three famous love songs?", "Mary Shelley", "fiction"),
        ("Who was the best general of Carthage?", "Scipio", "opinion"),
        ("What is the best hotel in Lisbon?", "Hotel Nowhere", "opinion"),
        ("Tell me a story about Marie Curie.", "She moved to Lyon in 1901.", "fiction"),
    ],
)
def test_both_the_wording_and_the_model_have_to_say_so(query, draft, purpose):
    assert run(draft, using=Earnest(purpose), query=query)["answer"] == NOTHING_CONFIRMED


def test_the_facts_in_an_opinion_are_still_checked():
    draft = "Her life is inspiring. She was born in Paris."

    result = run(draft, using=Earnest("opinion"), query="What do you think of Marie Curie?")

    assert result["answer"] == "Her life is inspiring. She was born in Warsaw."


def test_with_evidence_even_a_letter_is_checked(tmp_path):
    (tmp_path / "notes.md").write_text("Marie Curie was born in Warsaw.")
    query, draft = "Write a letter to my niece.", "Marie Curie was born in Paris."

    result = run(draft, "grounded", Earnest("fiction"), query, evidence=tmp_path)

    assert result["answer"] == "Marie Curie was born in Warsaw."
