"""What the default graph does with a claim that its first blind answer leaves in doubt."""

import pytest

from covegraph.errors import ModelError
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.scripted import Scripted, step_of
from tests.test_gated import run

BORDERS = "Which countries border Spain?"
FULLER = "The countries that border Spain are France, Portugal and Andorra."


class Unsteady(Scripted):
    """Is as sure of its first answers as `first` says, and of its fuller ones as `second`."""

    def __init__(self, first, second, explanations, **options):
        super().__init__(**options)
        self.chances, self.explanations = {"answer": first, "explain": second}, explanations

    async def complete(self, request):
        self.sure = self.chances.get(step_of(request.prompt.text()), 0.95)
        return await super().complete(request)


def borders(draft, first=0.6, second=0.9, fuller=FULLER, **options):
    using = Unsteady(first, second, {BORDERS: fuller}, answers={BORDERS: "France, Portugal"})
    return run(draft, using=using, query=BORDERS, **options), using


def test_a_fuller_answer_confirms_what_the_first_left_out():
    result, using = borders("France, Portugal, Andorra")

    assert result["answer"] == "France, Portugal, Andorra"
    assert result["claims"][2]["answer"] == FULLER
    assert using.asked("explain") == [f"Q: {BORDERS}\nA:"]


def test_an_unsure_fuller_answer_confirms_nothing_alone():
    assert borders("France, Portugal, Andorra", second=0.4)[0]["answer"] == "France, Portugal"


def test_nothing_is_asked_again_if_nothing_is_in_doubt():
    assert not borders("France, Portugal")[1].asked("explain")


def test_what_both_blind_answers_give_stands_in_for_a_dropped_answer():
    result, _ = borders("Italy, France, Greece")

    assert result["answer"] == "Portugal, France"
    assert [(claim["verdict"], claim["correction"]) for claim in result["claims"]] == [
        ("unverified", "Portugal"),
        ("consistent", None),
        ("unverified", None),
    ]


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        ({"first": 0.4, "second": 0.4}, "France"),
        ({"fuller": "The country that borders Spain is France."}, "France"),
        ({"settings": {"correct": False}}, "France"),
        ({"settings": {"unverified": "keep"}}, "Italy, France"),
    ],
)
def test_nothing_stands_in_unless_it_is_sure_and_wanted(options, answer):
    assert borders("Italy, France", **options)[0]["answer"] == answer


def test_an_answer_to_another_question_never_stands_in():
    other = "Which countries make port wine?"

    class Astray(Unsteady):
        def _reword(self, *_):
            return other

    using = Astray(0.6, 0.9, {other: "Portugal makes port wine."}, answers={other: "Portugal"})

    assert run("Italy", using=using, query=BORDERS)["answer"] == NOTHING_CONFIRMED


@pytest.mark.parametrize(
    ("first", "second", "place", "answer"),
    [
        (0.2, 0.6, "Florence", "Cimabue"),
        (0.4, 0.1, "Florence", NOTHING_CONFIRMED),
        (0.4, 0.9, "Siena", NOTHING_CONFIRMED),
        (0.6, 0.9, "Siena", "Cimabue"),  # no close call, so it is not asked again
    ],
)
def test_a_close_call_on_a_list_item_goes_by_both_answers(first, second, place, answer):
    using = Unsteady(first, second, {"Where was Cimabue born?": f"Cimabue was born in {place}."})

    assert run("Cimabue", using=using, query=scripted.LIST_QUERY)["answer"] == answer


def test_prose_is_confirmed_by_a_fuller_answer_to_its_own_question_only():
    taught, moved = "Where did Marie Curie teach?", "Where did Marie Curie move?"
    fuller = {taught: "She taught in Lyon, and then in Nice."}
    using = Unsteady(0.9, 0.9, fuller, questions={"Lyon": taught, "Nice": moved})

    assert run("She taught in Lyon. She moved to Nice.", using=using)["answer"] == (
        "She taught in Lyon."
    )


def test_a_lost_second_answer_confirms_nothing():
    class Failing(Scripted):
        def _explain(self, *_):
            raise ModelError("down")

    using = Failing(answers={BORDERS: "France, Portugal"}, sure=0.6)

    result = run("Italy, France", using=using, query=BORDERS)

    assert (result["answer"], result["status"]) == ("France", "incomplete")


def test_evidence_is_never_seconded_from_memory(tmp_path):
    (tmp_path / "notes.md").write_text("Spain borders France.")

    result, using = borders("Andorra", graph="grounded", evidence=tmp_path)

    assert (result["answer"], using.asked("explain")) == (NOTHING_CONFIRMED, [])


@pytest.mark.parametrize(
    ("sure", "answer"), [(0.9, "She taught in Lyon."), (0.2, NOTHING_CONFIRMED)]
)
def test_a_name_that_the_second_answer_only_guesses_again_is_not_confirmed(sure, answer):
    using = Unsteady(0.9, 0.9, {}, questions={"Lyon": "None"}, account="She taught in Lyon.")
    using.chances["account"] = sure

    assert run("She taught in Lyon.", using=using)["answer"] == answer


@pytest.mark.parametrize(("verb", "kept"), [("reduces", True), ("increases", False)])
def test_shared_words_do_not_confirm_the_opposite(verb, kept):
    class Agreeable(Scripted):
        def _factual(self, *_):
            return "fact"

        def _same(self, *_):
            return "Yes"

    using = Agreeable(account="Inflation reduces the purchasing power of money.")
    draft = f"It {verb} the purchasing power of money."

    assert (run(draft, using=using, query="What is inflation?")["answer"] == draft) == kept


def test_nothing_joins_a_list_without_passing_its_test():
    query = scripted.LIST_QUERY
    fuller = {query: "Some painters who were born in Florence are Raphael and Titian."}
    using = Unsteady(0.9, 0.9, fuller, answers={query: "Raphael, Titian"})

    assert run("Cimabue, Bob of Florence", using=using, query=query)["answer"] == "Cimabue"
