"""The default graph, its evidence-backed twin, and what each leaves of a draft."""

import math

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

import covegraph
from covegraph.errors import InputError, ModelError
from covegraph.models import Reply, Token
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.scripted import Scripted, step_of

QUERY = scripted.PROSE_QUERY
BIRTHPLACE = "Where was Marie Curie born?"
FRENCH = "Quelle est la capitale de l'Italie ?"
FACTS = {  # value: (question, blind answer); the answer None is "Unknown"
    "Polish": ("What was Marie Curie's nationality?", "Polish"),
    "Danish": ("What was Marie Curie's nationality by law?", None),
    "physicist": ("What was Marie Curie's occupation?", "Physicist, chemist"),
    "astronomer": ("What was Marie Curie's occupation?", "Physicist, chemist"),
    "chemist": ("What was Marie Curie's occupation?", "Physicist, chemist"),
    "1867": ("In what year was Marie Curie born?", "7 November 1867"),
    "1870": ("In what year was Marie Curie born?", "7 November 1867"),
    "1891": ("In what year did Marie Curie move?", None),
    "1880": ("In what year did Marie Curie leave?", None),
    "Lyon": ("Where did Marie Curie teach?", None),
    "Sorbonne": ("What did Marie Curie join?", "The Sorbonne"),
    "France": ("Where did Marie Curie settle?", "France"),
}


def model(**options):
    return Scripted(
        questions={value: question for value, (question, _) in FACTS.items()},
        answers={question: answer for question, answer in FACTS.values() if answer},
        **options,
    )


def run(draft, graph="gated", using=None, query=QUERY, **options):
    loaded = covegraph.load(graph, model=using or model(), **options)
    return loaded.invoke({"query": query, "draft": draft})


@pytest.mark.parametrize("name", ["PROSE", "LIST", "SHORT"])
@pytest.mark.parametrize("sure", [0.95, None], ids=["logprobs", "samples"])
def test_the_default_mends_a_draft_of_each_kind(name, sure):
    query, expected = (getattr(scripted, f"{name}_{part}") for part in ("QUERY", "CORRECTED"))

    result = covegraph.load(model=Scripted(sure=sure)).invoke({"query": query})

    assert (result["answer"], result["status"], result["unchecked"]) == (expected, "complete", [])
    for claim in result["claims"]:
        assert (claim["confidence"] > 0.5) == (claim["verdict"] == "consistent")


@pytest.mark.parametrize(
    ("draft", "answer"),
    [
        ("She was born in Warsaw in 1870.", "She was born in Warsaw in 1867."),
        ("She was a Danish physicist.", "She was a physicist."),
        ("She was a Polish astronomer.", "She was Polish."),
        ("She was an astronomer, physicist and chemist.", "She was a physicist and chemist."),
        ("She settled in France and taught in Lyon.", "She settled in France."),
        ("In 1891, she settled in France.", "She settled in France."),
        ("Marie Curie (who left in 1880) settled in France.", "Marie Curie settled in France."),
        # Cutting the middle out would make 1867 the year in which she settled.
        ("She settled in France and taught in Lyon in 1867.", "She settled in France."),
        ("Marie Curie taught in Lyon. She was born in 1867.", "Marie Curie was born in 1867."),
        ("Although she settled in France, she taught in Lyon.", NOTHING_CONFIRMED),
        ("She joined the Lyon Club and the Sorbonne.", "She joined the Sorbonne."),
        ("She taught in Lyon.", NOTHING_CONFIRMED),
        ("She settled in other parts of Lyon and France.", NOTHING_CONFIRMED),
        ("She taught in Lyon. This led her to France.", NOTHING_CONFIRMED),
        ("She taught in Lyon. However, she settled in France.", "She settled in France."),
        ("She taught in Lyon. These pupils settled in France.", "The pupils settled in France."),
        ("A school was in Lyon. It is in France.", "A school is in France."),
    ],
)
def test_what_remains_of_a_sentence_reads_well_and_says_nothing_new(draft, answer):
    assert run(draft, task="longform")["answer"] == answer


def test_a_correction_is_taken_out_of_a_whole_sentence():
    wordy = Scripted(answers={BIRTHPLACE: "Marie Curie was born in Warsaw, Poland."})

    assert run(scripted.PROSE, using=wordy)["answer"] == scripted.PROSE_CORRECTED


def test_layout_and_code_stay_as_written():
    draft = (
        "# Life\n\n1. She was born in **Paris**.\n2. She taught in Lyon.\n3. She settled in France."
        "\n\n```python\nyear = 1870\n```\n"
    )

    result = run(draft)

    assert result["answer"] == (
        "# Life\n\n1. She was born in **Warsaw**.\n2. She settled in France."
        "\n\n```python\nyear = 1870\n```"
    )
    assert [draft[a:b] for a, b in result["unchecked"]] == [
        "# Life\n\n1.",
        "```python\nyear = 1870\n```",
    ]


def test_text_under_review_loses_only_what_is_refuted():
    draft = "She was born in Paris. She taught in Lyon."

    result = run(draft, settings={"unverified": "keep"})

    assert result["answer"] == "She was born in Warsaw. She taught in Lyon."
    assert [claim["verdict"] for claim in result["claims"]] == ["inconsistent", "unverified"]


def test_text_with_no_facts_comes_through_and_is_listed_as_unchecked():
    result = run("Good morning, and have a lovely day!", query="Hello")

    assert (result["answer"], result["claims"]) == ("Good morning, and have a lovely day!", [])
    assert result["unchecked"] == [[0, 36]]


def test_a_planner_cannot_wave_a_date_through():
    result = run("She won a prize in 1777.")

    assert (result["answer"], result["claims"][0]["verdict"]) == (NOTHING_CONFIRMED, "unverified")


def test_an_unsure_model_neither_confirms_nor_refutes():
    result = run(scripted.PROSE, using=model(sure=0.2))

    assert [claim["verdict"] for claim in result["claims"]] == ["unverified", "unverified"]


def test_a_question_with_many_right_answers_refutes_nothing():
    class Many(Scripted):
        def _several(self, *_):
            return "Yes"

    result = run(scripted.PROSE, using=Many(), settings={"unverified": "keep"})

    assert (result["answer"], result["claims"][0]["verdict"]) == (scripted.PROSE, "unverified")


def test_a_question_that_misses_its_value_refutes_nothing():
    class Askew(Scripted):
        def _question(self, *_):
            return "In what year did Marie Curie discover radium?"

    draft = "Marie Curie came in 1891 and discovered radium in 1898."

    assert run(draft, using=Askew(), settings={"unverified": "keep"})["answer"] == draft


@pytest.mark.parametrize(
    ("account", "answer"),
    [
        ("She taught physics in Lyon.", "She taught in Lyon."),
        ("She never taught in Lyon.", NOTHING_CONFIRMED),
        ("She died in Lyon.", NOTHING_CONFIRMED),
    ],
)
def test_a_second_answer_confirms_only_what_it_says_too(account, answer):
    using = model(account=account)

    assert run("She taught in Lyon.", using=using)["answer"] == answer
    assert using.asked("account") == [QUERY]


@pytest.mark.parametrize("step", ["question", "answer"])
@pytest.mark.parametrize("fault", ["fails", "is cut off"])
def test_a_lost_call_confirms_nothing(step, fault):
    class Faulty(Scripted):
        async def complete(self, request):
            reply = await super().complete(request)
            if step_of(request.prompt.text()) != step:
                return reply
            if fault == "fails":
                raise ModelError("down")
            return Reply(reply.text, "length")

    result = run(scripted.PROSE, using=Faulty())

    assert (result["answer"], result["status"]) == (NOTHING_CONFIRMED, "incomplete")
    assert [claim["verdict"] for claim in result["claims"]] == ["unverified", "unverified"]


def test_a_verifier_takes_every_call_but_the_draft():
    drafter, verifier = Scripted(), Scripted()

    covegraph.load(model=drafter, verifier=verifier).invoke({"query": QUERY})

    assert [step_of(prompt) for prompt in drafter.prompts] == ["draft"]
    assert verifier.asked("answer") and not verifier.asked("draft")


@pytest.fixture
def notes(tmp_path):
    filler = "\n\n".join(f"Shelf {n} holds jars of plum jam and pickled beets." for n in range(80))
    (tmp_path / "larder.txt").write_text(filler)
    (tmp_path / "curie.md").write_text("# Curie\n\nMarie Curie was born in Warsaw.\n")
    return tmp_path


def test_evidence_selects_grounded_and_is_cited(notes):
    result = run(scripted.PROSE, graph=None, evidence=notes)

    born, radium = result["claims"]
    assert result["answer"] == "Marie Curie was born in Warsaw."
    assert born["citations"] == [
        {"source": f"{notes / 'curie.md'}:3", "text": "Marie Curie was born in Warsaw."}
    ]
    assert (radium["verdict"], radium["note"]) == ("unverified", "The evidence does not say.")


def test_the_fallback_says_that_it_used_no_evidence(notes):
    result = run(scripted.PROSE, "grounded", evidence=notes, settings={"fallback": True})

    radium = result["claims"][1]
    assert (result["answer"], radium["citations"]) == (scripted.PROSE_CORRECTED, [])
    assert "memory" in radium["note"]


def test_an_answer_that_is_not_in_the_evidence_is_not_cited(notes):
    class Inventive(Scripted):
        def _read(self, given, prompt):
            return "1898" if "radium" in given else super()._read(given, prompt)

    radium = run(scripted.PROSE, "grounded", Inventive(), evidence=notes)["claims"][1]

    assert (radium["verdict"], radium["citations"]) == ("unverified", [])


def test_any_retriever_is_searched_by_the_question_alone():
    searched = []

    class Library(BaseRetriever):
        def _get_relevant_documents(self, query, **_):
            searched.append(query)
            return [Document("Born in Warsaw.", metadata={"source": "shelf"})]

    result = run("Marie Curie was born in Paris.", "grounded", evidence=Library())

    assert (searched, result["answer"]) == ([BIRTHPLACE], "Marie Curie was born in Warsaw.")


def test_evidence_is_never_ignored_or_missing_in_silence(notes):
    with pytest.raises(InputError, match="would ignore the evidence"):
        run(scripted.PROSE, "gated", evidence=notes)
    with pytest.raises(InputError, match="--evidence"):
        run(scripted.PROSE, "grounded")


def test_a_second_answer_does_not_confirm_the_premise_of_the_query():
    query, draft = "Why did Marie Curie teach in Lyon?", "She taught in Lyon."

    assert run(draft, using=model(account=draft), query=query)["answer"] == NOTHING_CONFIRMED


@pytest.mark.parametrize(("test", "answer"), [("rings", "Saturn"), ("Rings", NOTHING_CONFIRMED)])
def test_a_second_answer_saves_a_list_only_from_a_vague_test(test, answer):
    class Vague(Scripted):
        def _pattern(self, *_):
            return f"What orbits X? | {test}"

    using = Vague(account="Saturn and Uranus have rings.")

    assert (
        run("Mars, Saturn", using=using, query="Name some planets with rings")["answer"] == answer
    )


@pytest.mark.parametrize(("drafted", "answered"), [("Warsaw", "Poland"), ("Poland", "Warsaw")])
def test_a_town_and_its_country_do_not_refute_each_other(drafted, answered):
    using = Scripted(questions={drafted: BIRTHPLACE}, answers={BIRTHPLACE: answered})

    [claim] = run(f"She was born in {drafted}.", using=using)["claims"]

    assert claim["verdict"] == "unverified"


@pytest.mark.parametrize(
    ("verb", "verdict"), [("discovered it", "inconsistent"), ("wed", "unverified")]
)
def test_evidence_refutes_only_with_a_sentence_on_the_question(tmp_path, verb, verdict):
    (tmp_path / "notes.md").write_text(f"Marie Curie was a chemist. She {verb} in 1898.")
    using = Scripted(questions={"1902": scripted.QUESTIONS["1898"]})

    [claim] = run("She discovered radium in 1902.", "grounded", using, evidence=tmp_path)["claims"]

    assert claim["verdict"] == verdict


def test_an_item_that_holds_the_value_is_not_asked_about_by_name():
    using = Scripted()

    result = run("Cimabue, Bob of Florence, Cimabue", using=using, query=scripted.LIST_QUERY)

    assert result["answer"] == "Cimabue"
    assert not any("Bob" in prompt for prompt in using.asked("answer"))


def test_a_question_about_the_topic_does_not_refute_a_sentence_about_someone_else():
    using = Scripted(questions={"1859": "In what year was Marie Curie born?"})
    using.answers["In what year was Marie Curie born?"] = "1867"

    [claim] = run("Henri Becquerel was born in 1859.", using=using)["claims"]

    assert claim["verdict"] == "unverified"


def test_a_sentence_that_restates_the_query_is_corrected_in_its_own_language():
    class EnglishReader(Scripted):
        def _read(self, *_):
            return "Unknown"

    asked = "What is the capital of Italy?"
    using = EnglishReader(questions={"Italie": asked}, answers={asked: "Rome"})

    result = run("La capitale de l'Italie est Italie.", using=using, query=FRENCH)

    assert result["answer"] == "La capitale de l'Italie est Rome."


@pytest.mark.parametrize(
    ("drafted", "answered", "verdict"),
    [
        ("Napoleon Bonaparte", "Napoleon", "consistent"),
        ("Napoleon III", "Napoleon", "unverified"),
        ("George Washington Carver", "George Washington", "unverified"),
    ],
)
def test_a_person_may_go_by_one_name(drafted, answered, verdict):
    class Lukewarm(Scripted):
        async def complete(self, request):
            if step_of(request.prompt.text()) != "same":
                return await super().complete(request)
            top = {"Yes": math.log(0.6), "No": math.log(0.4)}
            return Reply("Yes", "length", tokens=(Token("Yes", top["Yes"], top),))

    using = Lukewarm(answers={"Who led them?": answered})

    assert run(drafted, using=using, query="Who led them?")["claims"][0]["verdict"] == verdict


def test_the_working_of_a_sum_is_not_corrected_to_its_result():
    query, draft = "What is 15% of 80?", "15% of 80 is 0.15 * 80 = 12."

    class Calculator(Scripted):
        def _read(self, *_):
            return "12"

    using = Calculator(questions={"0.15": query, "12": query}, answers={query: "12"})

    assert run(draft, using=using, query=query, settings={"unverified": "keep"})["answer"] == draft


def test_a_value_is_not_corrected_to_its_neighbour():
    class Misreader(Scripted):
        def _read(self, *_):
            return "Britain"

    asked, draft = "What did Caesar conquer?", "He conquered Gaul (now France) and Britain."
    using = Misreader(questions={"Britain": asked}, answers={asked: "Gaul"})

    assert run(draft, using=using, settings={"unverified": "keep"})["answer"] == draft


def test_a_place_is_asked_for_with_where():
    using = Scripted(questions={"Warsaw": "When was Marie Curie born?"})

    [claim] = run("She was born in Warsaw.", using=using)["claims"]

    assert (claim["question"], claim["verdict"]) == (BIRTHPLACE, "consistent")


def test_the_topic_of_a_spanish_query_is_no_claim():
    asked, draft = "What is the capital of Peru?", "La capital de Perú es Lima."
    using = Scripted(questions={"Lima": asked}, answers={asked: "Lima"})

    assert run(draft, using=using, query="¿Cuál es la capital de Perú?")["answer"] == draft


def test_a_gap_in_the_evidence_counts_for_less_in_a_text_that_otherwise_holds(tmp_path):
    (tmp_path / "notes.md").write_text("Marie Curie, a Polish physicist, settled in France.")
    holds = "She was a Polish physicist. She settled in France."
    fails = "She was a Danish astronomer. She moved in 1891."

    results = [
        run(f"{rest} She taught in Lyon.", "grounded", evidence=tmp_path) for rest in (holds, fails)
    ]

    high, low = (result["claims"][-1] for result in results)
    assert high["confidence"] > low["confidence"] + 0.2
    assert (high["verdict"], results[0]["answer"]) == ("unverified", holds)
