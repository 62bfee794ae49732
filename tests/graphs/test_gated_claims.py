"""Claims stand alone, keep to their sentence, and together cover it."""

import pytest

from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.gated import KEEP, TABLE, each, model, run, spanned, unchecked
from tests.scripted import BIRTHPLACE, PROSE_CORRECTED

BORN = "Marie Curie was born in Paris."
FERRY = "The Orla ferry began service in 1994."


@pytest.mark.parametrize("query", ["", scripted.PROSE_QUERY])
@pytest.mark.parametrize("reply", ["", "Sure!", "It all looks right.", "| | |", BORN])
def test_with_no_readable_statement_the_whole_sentence_is_checked(query, reply):
    result = run(BORN, model(claims=reply, replan=BIRTHPLACE), query)

    assert (each(result, "statement"), each(result, "verdict")) == ([BORN], ["inconsistent"])
    assert (result["answer"], result["unchecked"]) == ("Marie Curie was born in Warsaw.", [])


@pytest.mark.parametrize(
    ("draft", "restated"),
    [
        (BORN, "Marie Curie was born in Warsaw."),
        ("Marie Curie died in 1943.", "Marie Curie died in 1934."),
        ("Marie Curie was murdered in 1934.", "Marie Curie died in 1934."),
        ("Marie Curie was murdered in 1934.", "Marie Curie was not murdered in 1934."),
        ("Pixar acquired Disney.", "Disney acquired Pixar."),
        ("Pixar acquired Disney in 2006.", "Disney acquired Pixar in 2006."),
        ("Pixar acquired Disney.", "Pixar was acquired by Disney."),
        ("Mars is larger than Venus.", "Venus is larger than Mars."),
        ("Marie Curie did not discover radium.", "Marie Curie did discover radium."),
        ("Marie Curie didn't discover radium.", "Marie Curie discovered radium."),
        ("Marie Curie discovered radium and oxygen.", "Marie Curie discovered radium."),
        ("Curie found radium before she was born.", "Curie found radium."),
        ("The ferry sails to Tarvik from Orla.", "The ferry sails to Orla from Tarvik."),
        ("Curie ist nicht in Warschau geboren.", "Curie ist in Warschau geboren."),
        ("长江注入南海。", "长江注入东海。"),
        ("The fund returned 4.2%.", "The fund returned -4.2%."),
        (
            "Curie did not find radium or study.",
            "Curie did not study. | What of it?\nCurie did find radium.",
        ),
    ],
)
def test_a_true_restatement_never_confirms_a_false_sentence(draft, restated):
    question = "What does history record?"
    using = model(
        claims=f"{restated} | {question}",
        recall=restated,
        judge={restated: "True", draft: "Unknown"},
    )

    result = run(draft, using, query="")

    assert not result["verified"]
    assert (result["answer"] != draft, result["unchecked"]) == (True, [])


def test_the_spans_of_a_sentences_claims_cover_it_and_each_holds_its_own_words():
    draft = "In 1867, she was born in **Warsaw**, and later settled in France."
    reply = (
        f"Marie Curie was born in Warsaw in 1867. | Warsaw | {BIRTHPLACE}\n"
        "Marie Curie later settled in France. | France | Where did Marie Curie settle?"
    )

    result = run(draft, model(claims=reply))

    born, settled = spanned(result)
    assert ("Warsaw" in born, "France" in born, "France" in settled) == (True, False, True)
    assert draft.startswith(born) and draft.endswith(settled)
    assert result["unchecked"] == []


def test_a_clause_that_no_statement_holds_is_checked_with_the_whole_sentence():
    draft = "Marie Curie settled in France and taught in Lyon."
    reply = "Marie Curie settled in France. | France | Where did Marie Curie settle?"

    result = run(draft, model(claims=reply))

    assert each(result, "statement") == ["Marie Curie settled in France.", draft]
    assert each(result, "verdict") == ["consistent", "unverified"]
    assert "taught in Lyon" in spanned(result)[1]


def test_a_sentence_is_left_unchecked_only_if_the_model_is_sure_that_it_states_nothing():
    sure, unsure = (run(BORN, model(claims="Opinion", sure=sure)) for sure in (0.99, 0.3))

    assert (sure["claims"], unchecked(sure), sure["verified"]) == ([], [BORN], False)
    assert each(unsure, "statement") == [BORN]


@pytest.mark.parametrize(
    "layout",
    ["# {}", "{}\n===", "\t{}", "    {}", "<p>{}</p>", "<ul><li>{}</li></ul>", "> {}", "- {}"],
)
def test_a_fact_is_checked_and_mended_in_any_layout(layout):
    result = run(layout.format(BORN), query="")

    assert each(result, "statement") == [BORN]
    assert result["answer"].strip() == layout.format("Marie Curie was born in Warsaw.").strip()


@pytest.mark.parametrize(
    ("draft", "notes"),
    [
        ("Do not exceed 4000 mg per day.", "Do not exceed 1200 mg per day."),
        ("`serve()` listens on port 8000.", "`serve()` listens on port 9000."),
    ],
)
def test_an_instruction_or_a_remark_on_code_is_checked(draft, notes):
    result = run(draft, query="", notes=notes)

    assert (each(result, "verdict"), result["answer"]) == (["inconsistent"], notes)


@pytest.mark.parametrize(
    "draft", ["I couldn't find any prices for 2023 in the documents.", "I don't know.", "Not sure"]
)
def test_a_refusal_is_no_claim(draft):
    result = run(draft, model(claims="Chat"), "Who owns the Orla ferry?", notes=FERRY)

    assert (result["answer"], result["claims"], result["flagged"]) == (draft, [], False)


@pytest.mark.parametrize(
    "ending",
    [
        " [1].",
        ".[^2]",
        ".[1][2]",
        ".<sup>2</sup>",
        " [doc:3, page 12].",
        " ([Harbour Board, 2020](https://example.org/r)).",
        "【4】.",
    ],
)
def test_a_citation_mark_is_no_claim(ending):
    result = run(draft := FERRY[:-1] + ending, query="", notes=FERRY)

    assert (each(result, "statement"), result["answer"]) == ([FERRY], draft)
    assert result["verified"]


def test_the_address_of_a_link_is_no_claim():
    result = run(draft := "She settled in [France](https://example.org/Lyon_(1870)).")

    assert each(result, "statement") == ["Marie Curie settled in France."]
    assert result["answer"] == draft


def test_a_row_is_read_with_its_headers_and_without_its_number():
    draft = "| # | Ferry | Passengers |\n|---|---|---|\n| 7 | Orla | 240 |"

    result = run(draft, query="", notes="The Orla ferry carries 240 passengers.")

    assert each(result, "statement") == ["Ferry: Orla, Passengers: 240"]
    assert (result["answer"], each(result, "verdict")) == (draft, ["consistent"])


def test_a_table_is_checked_row_by_row_whatever_the_query():
    result = run(f"{TABLE}| Curie | 1870 |", query=scripted.LIST_QUERY)

    assert result["answer"] == f"{TABLE}| Curie | 1867 |"


def test_with_no_query_a_pronoun_is_resolved_from_the_text_before():
    result = run(PROSE_CORRECTED, query="")

    assert each(result, "statement")[1] == "Marie Curie discovered radium in 1898."


LANDLOCKED = "Name some landlocked countries that speak Spanish"
SPANISH = "___ speaks Spanish. | Spanish | What does ___ speak?"
COAST = "___ is a landlocked country. | landlocked | What coast has the country ___?"
ATLAS = {
    "What does Bolivia speak?": "Spanish",
    "What does Uruguay speak?": "Spanish",
    "What does Mongolia speak?": "Mongolian",
    "What coast has the country Bolivia?": "It is landlocked.",
    "What coast has the country Uruguay?": "The Atlantic",
    "What coast has the country Mongolia?": "It is landlocked.",
}


def test_an_item_has_to_meet_every_condition():
    using = model(conditions=f"{SPANISH}\n{COAST}", answers=ATLAS)

    result = run("1. Uruguay\n2. Bolivia\n3. Mongolia", using, LANDLOCKED)

    assert result["answer"] == "1. Bolivia"
    assert spanned(result) == ["Uruguay"] * 2 + ["Bolivia"] * 2 + ["Mongolia"] * 2


@pytest.mark.parametrize("reply", [SPANISH, "", "Sure!"])
def test_a_condition_that_the_model_leaves_out_is_still_tested(reply):
    result = run("Uruguay, Chile", model(conditions=reply, answers=ATLAS), LANDLOCKED)

    assert result["answer"] == NOTHING_CONFIRMED
    assert any("landlocked" in s and "Uruguay" in s for s in each(result, "statement"))


def test_a_gloss_is_checked_as_a_statement_about_its_item():
    draft = "1. Cimabue - died in 1302\n2. Sandro Botticelli - died in 1610"
    asked = {"1302": "When did Cimabue die?", "1610": "When did Sandro Botticelli die?"}
    using = model(questions=asked, answers=dict(zip(asked.values(), ["1302", "1510"], strict=True)))

    result = run(draft, using, scripted.LIST_QUERY, settings=KEEP)

    assert each(result, "verdict") == ["consistent"] * 3 + ["inconsistent"]
    assert "Sandro Botticelli" in each(result, "statement")[3]
    assert result["answer"] == "1. Cimabue - died in 1302\n2. Sandro Botticelli"


def test_an_item_that_holds_the_value_is_not_asked_about_by_name():
    result = run("Cimabue, Bob of Florence, Cimabue", using := model(), scripted.LIST_QUERY)

    assert result["answer"] == "Cimabue"
    assert not any("Bob" in question for question in using.asked("recall", "question"))


@pytest.mark.parametrize(
    ("draft", "wrong", "right", "question"),
    [
        ("Einstein wurde in München geboren.", "München", "Ulm", "Wo wurde Einstein geboren?"),
        ("La capital de Perú es Cuzco.", "Cuzco", "Lima", "¿Cuál es la capital de Perú?"),
        ("Столица Италии — Милан.", "Милан", "Рим", "Какая столица Италии?"),
        ("长江最终注入南海。", "南海", "东海", "长江最终注入哪里？"),
    ],
)
def test_other_languages_are_checked_and_mended_in_their_own_words(draft, wrong, right, question):
    truth = draft.replace(wrong, right)
    asked = {wrong: question, right: question}
    using = model(questions=asked, answers={question: truth}, judge={draft: "False"}, mend=truth)

    assert run(truth, using, query="")["verified"]
    assert run(draft, using, query="")["answer"] == truth
    assert set(using.asked("recall", "question")) == {question}


@pytest.mark.parametrize("comma", [", ", "，"])
def test_the_papers_chinese_plan_keeps_its_fact_out_of_the_blind_question(comma):
    using = model(plan=f"长江注入南海{comma}长江注入哪里？")

    run("长江注入南海。", using, "介绍一下长江。", "factored", task="longform")

    assert [asked.rstrip("?？") for asked in using.asked("answer", "question")] == ["长江注入哪里"]


def test_a_statement_of_the_sentence_before_is_no_claim_of_this_one():
    first, second = "The Orla ferry sails across the sound daily.", "This ferry carries cars."
    restated = f"{first} | daily | When does it sail?\n{second} | cars | What does the ferry carry?"
    using = model(claims={second: restated})

    result = run(f"{first} {second}", using, query="")

    assert each(result, "statement") == [first, second]


def test_a_yes_stands_for_the_question_before_it():
    stated = "The Orla ferry sails across the sound daily."
    using = model(claims={"Yes.": f"{stated} | daily | When does the Orla ferry sail?"})

    result = run("Does the Orla ferry sail across the sound daily? Yes.", using, query="")

    assert each(result, "statement")[-1] == stated
