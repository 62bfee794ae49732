"""Only the judge's yes on the whole statement confirms, and only a sure finding refutes."""

import pytest

from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.gated import KEEP, each, model, run
from tests.prompts import step_of
from tests.scripted import BIRTHPLACE, PROSE, PROSE_CORRECTED, Scripted

TAUGHT = "Marie Curie taught in Lyon."


@pytest.mark.parametrize(
    ("draft", "value", "question", "answer"),
    [
        (
            "Marie Curie was murdered in 1934.",
            "1934",
            "When was Marie Curie murdered?",
            "Marie Curie was not murdered; she died in 1934.",
        ),
        ("Pixar acquired Disney.", "Disney", "What did Pixar buy?", "None; Disney acquired Pixar."),
    ],
)
def test_the_judge_sees_the_whole_statement_and_shared_words_count_for_nothing(
    draft, value, question, answer
):
    using = model(questions={value: question}, answers={question: answer}, judge="False")

    result = run(draft, using, query="")

    assert each(result, "verdict") == ["inconsistent"]
    assert using.asked("judge", "statement")[0] == draft
    assert answer in using.asked("judge", "source")[0]


@pytest.mark.parametrize("word", ["Unknown", "Maybe", "", "True or false", "Not true"])
@pytest.mark.parametrize("notes", [None, PROSE_CORRECTED])
def test_code_never_confirms_even_an_exact_match(word, notes):
    result = run(PROSE_CORRECTED, model(judge=word, explain=PROSE_CORRECTED), notes=notes)

    assert (result["answer"], each(result, "verdict")) == (NOTHING_CONFIRMED, ["unverified"] * 2)


class Unsteady(Scripted):
    """Its first answers have the probability `first`."""

    first = 0.3

    async def complete(self, request):
        self.sure = self.first if step_of(request.prompt.text()) == "recall" else 0.99
        return await super().complete(request)


def test_a_second_answer_never_overrules_the_judges_no():
    using = model(Unsteady, explain="Marie Curie was born in Paris.")

    [claim] = run("Marie Curie was born in Paris.", using)["claims"]

    judgements = [each["text"] for each in claim["findings"] if each["kind"] == "judgement"]
    assert judgements == ["False", "True"]
    assert (claim["verdict"], claim["reason"]) == ("unverified", "undecided")


@pytest.mark.parametrize(
    ("fuller", "verdict"),
    [
        ("Marie Curie taught physics in Lyon.", "consistent"),
        ("Marie Curie taught in Paris.", "inconsistent"),
        ("Marie Curie died in Lyon.", "unverified"),
    ],
)
def test_a_second_answer_settles_what_the_first_left_open(fuller, verdict):
    using = model(explain=fuller, questions={"Lyon": "What did Marie Curie do?"})

    assert each(run(TAUGHT, using), "verdict") == [verdict]
    assert using.asked("explain", "question") == ["What did Marie Curie do?"]


def test_nothing_is_asked_again_if_nothing_is_in_doubt():
    run(PROSE, using := model(sure=0.99))

    assert using.asked("recall") and not using.asked("explain")


def test_an_unsure_answer_neither_confirms_nor_refutes():
    using = model(Unsteady)
    using.first = 0.02

    result = run(PROSE, using, settings=KEEP)

    assert (result["answer"], each(result, "reason")) == (PROSE, ["undecided"] * 2)
    assert not result["flagged"]


def test_the_settings_move_both_bars():
    strict = run(PROSE, settings={"threshold": 0.999, "sure": 0.999})

    assert each(strict, "verdict") == ["unverified"] * 2


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("The dose is 50 mg.", "The dose is 50 mcg."),
        ("Revenue was $4.2B.", "Revenue was $4.2M."),
        ("Revenue was $4.2 billion.", "Revenue was $4.2 million."),
        ("Revenue was $40.", "Revenue was £40."),
        ("The ferry leaves at 9 p.m.", "The ferry leaves at 9 a.m."),
        ("The tank holds 3 gallons.", "The tank holds 3 litres."),
        ("Water boils at 100 °F.", "Water boils at 100 °C."),
        ("Water boils at 100 degrees Fahrenheit.", "Water boils at 100 degrees C."),
        ("The fund returned 4.2%.", "The fund returned −4.2%."),
        ("The fund returned -4.2%.", "The fund returned 4.2%."),
        ("青河大桥造价为350万元。", "青河大桥造价为350亿元。"),
    ],
)
@pytest.mark.parametrize("origin", ["memory", "evidence"])
def test_a_figure_that_only_looks_alike_is_vetoed_whatever_the_judge_says(claimed, source, origin):
    using = model(judge="True", recall=source)

    result = run(claimed, using, query="", notes=source if origin == "evidence" else None)

    assert each(result, "verdict") == ["inconsistent"]


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("Revenue was £40 million.", "Revenue was £40m."),
        ("The ferry leaves at 9 p.m.", "The ferry leaves at 21:00."),
        ("The tank holds 3 liters.", "The tank holds 3 litres."),
        ("The mast leans 4 degrees from true.", "The mast leans 4 degrees right of true."),
        ("The fund returned 2.75%.", "The fund returned 2,75 %."),
        ("The dose is 50 mg.", "The dose is 50 mcg for a child, and 50 mg for an adult."),
        ("The war ended in 1945.", "The war lasted 1939-1945."),
    ],
)
def test_another_spelling_of_a_figure_is_left_to_the_judge(claimed, source):
    assert run(claimed, model(judge="True"), query="", notes=source)["verified"]


@pytest.mark.parametrize(
    ("draft", "question"),
    [
        ("Mars is larger than Venus.", "Which is larger, Mars or Venus?"),
        ("Mars ist größer als Venus.", "Was ist größer, Mars oder Venus?"),
    ],
)
def test_an_echo_of_the_first_option_confirms_nothing(draft, question):
    class Echo(Scripted):
        def _recall(self, given):
            return given["question"].partition(", ")[2].split()[0]

        _explain = _recall

    result = run(draft, Echo(questions={"Mars": question}, judge="True"), query="")

    assert each(result, "verdict") == ["unverified"]


def test_an_option_that_is_chosen_in_either_order_counts():
    asked = {"Venus": "Which is larger, Venus or Mars?"}
    using = model(questions=asked, recall="Venus", judge="True")

    assert run("Venus is larger than Mars.", using, query="")["verified"]


@pytest.mark.parametrize(
    "question",
    [
        "Was Marie Curie born in Paris?",
        "Where in Paris was Marie Curie born?",
        "Where was she born?",
    ],
)
def test_a_question_that_leaks_or_names_nobody_is_planned_again_or_never_asked(question):
    for replan, asked in (BIRTHPLACE, {BIRTHPLACE}), (question, set()):
        using = model(questions={"Paris": question}, replan=replan)

        [claim] = run("Marie Curie was born in Paris.", using)["claims"]

        assert {*using.asked("recall", "question"), *using.asked("explain", "question")} == asked
        assert claim["verdict"] == ("inconsistent" if asked else "unverified")


@pytest.mark.parametrize(
    ("draft", "question"),
    [
        ("Marie Curie was born in Paris, not in Rome.", "Was Marie Curie born in Paris?"),
        ("Marie Curie was born in Paris.", "Was Marie Curie born in Paris, yes or no?"),
    ],
)
def test_a_negation_or_a_choice_elsewhere_lets_no_leak_through(draft, question):
    run(draft, using := model(claims=f"{draft} | Paris | {question}", replan=BIRTHPLACE))

    assert using.asked("recall", "question") == [BIRTHPLACE]


def test_nothing_joins_a_list_without_passing_its_test():
    using = model(explain="Some painters who were born in Florence are Raphael and Titian.")

    assert run("Cimabue, Bob of Florence", using, scripted.LIST_QUERY)["answer"] == "Cimabue"


def test_a_claim_that_one_answer_covers_in_part_gets_a_question_on_the_rest():
    draft, first, second = "Ida was a Danish painter.", "What was Ida's job?", "Where was Ida from?"
    using = Scripted(
        claims=f"{draft} | painter | {first}",
        answers={first: "Ida was a painter."},
        replan=second,
        explain={second: "Ida was a Danish painter and teacher."},
    )

    [claim] = run(draft, using, query="")["claims"]

    assert (claim["verdict"], claim["question"], claim["value"]) == (
        "consistent",
        second,
        "painter",
    )


def test_an_answer_that_echoes_its_premise_lends_nothing_to_the_next():
    draft, first, second = "Ana hired Tom in 2006.", "Why did Ana hire Tom?", "When did Tom start?"
    using = Scripted(
        claims=f"{draft} | 2006 | {first}",
        answers={first: "Ana hired Tom for luck."},
        replan=second,
        explain={second: "Tom started in 2006."},
    )

    assert each(run(draft, using, query=""), "verdict") == ["unverified"]
    assert len(using.asked("judge")) == 2


def test_a_condition_that_is_worded_for_yes_or_no_is_still_tested_blind():
    using = Scripted(
        conditions="___ is a landlocked country. | landlocked | Is ___ landlocked?",
        answers={"What is Chad?": "A landlocked country", "What is Togo?": "A coastal country"},
    )

    assert run("Chad, Togo", using, query="Name some landlocked countries")["answer"] == "Chad"


@pytest.mark.parametrize(("word", "verdict"), [("False", "consistent"), ("True", "inconsistent")])
def test_a_bare_true_or_false_is_judged_as_what_it_says(word, verdict):
    asked = "The ferry began in 2001."
    judge = {asked: "False", f"It is not true that {asked}": "True"}
    using = Scripted(claims=f"{asked} | 2001 | When did the ferry begin?", judge=judge)

    result = run(word, using, query=f"True or false: {asked}", notes="The ferry began in 1994.")

    assert each(result, "verdict") == [verdict]


def test_a_short_answer_that_its_query_names_can_be_confirmed():
    query = "Where was the Falklands War?"
    statement = "The Falklands War was in ___."
    using = Scripted(conditions=f"{statement} | {query}", answers={query: "Falklands"})

    assert run("Falklands", using, query=query)["answer"] == "Falklands"


@pytest.mark.parametrize(
    ("account", "verdict"),
    [("Marie Curie taught in Lyon.", "consistent"), ("Marie Curie taught in Paris.", "unverified")],
)
def test_a_second_answer_to_the_query_can_confirm_prose_but_not_refute_it(account, verdict):
    using = model(account=account)

    assert each(run(TAUGHT, using), "verdict") == [verdict]
    assert using.asked("account", "query") == [scripted.PROSE_QUERY]


def test_a_second_answer_to_the_query_does_not_save_what_a_direct_question_disputes():
    using = model(account=TAUGHT, explain="Marie Curie taught in Paris.")

    assert each(run(TAUGHT, using), "verdict") == ["inconsistent"]


def test_a_second_answer_to_the_query_does_not_confirm_its_premise():
    result = run(TAUGHT, model(account=TAUGHT), query="Why did Marie Curie teach in Lyon?")

    assert each(result, "verdict") == ["unverified"]
