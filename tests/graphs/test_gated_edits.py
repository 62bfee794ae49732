"""An edit is small, keeps what holds and the layout around it, and needs the judge's yes."""

import pytest

from covegraph.errors import ModelError
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.gated import KEEP, TABLE, each, model, run, unchecked
from tests.scripted import BIRTHPLACE, PROSE, Scripted

BORN = "Marie Curie was born in Paris."
HALF = "She settled in [France](a.md) and taught in Lyon."
HALVES = (
    "Marie Curie settled in France. | France | Where did Marie Curie settle?\n"
    "Marie Curie taught in Lyon. | Lyon | Where did Marie Curie teach?"
)


@pytest.mark.parametrize(
    "edit",
    [
        "Marie Curie was born in Lyon.",
        "Marie Curie was born in Warsaw in 1870.",
        BORN,
        "None",
        "",
    ],
)
def test_an_edit_that_the_source_does_not_back_is_not_used(edit):
    result = run(BORN, model(mend=edit))

    assert (result["answer"], each(result, "correction")) == (NOTHING_CONFIRMED, [None])


def test_even_a_right_edit_needs_the_judges_yes():
    using = model(judge={"Marie Curie was born in Warsaw.": "Unknown"})

    assert run(BORN, using)["answer"] == NOTHING_CONFIRMED
    assert using.asked("judge", "statement")[-1] == "Marie Curie was born in Warsaw."


def test_a_rewrite_of_the_whole_sentence_is_not_used():
    edit = "Poland's capital Warsaw saw that famous scientist's birth."

    assert run(BORN, model(mend=edit, judge={edit: "True"}))["answer"] == NOTHING_CONFIRMED


def test_a_lost_edit_never_leaves_the_mistake_in():
    class Failing(Scripted):
        def _mend(self, _):
            raise ModelError("down")

    result = run(PROSE, Failing(), settings=KEEP)

    assert result["answer"] == "Marie Curie discovered radium in 1898."
    assert (result["status"], result["flagged"]) == ("incomplete", True)


def test_without_correction_a_refuted_claim_only_goes():
    result = run(PROSE, settings={"correct": False})

    assert result["answer"] == "Marie Curie discovered radium in 1898."


@pytest.mark.parametrize(
    ("edit", "answer"),
    [
        ("She settled in France.", "She settled in [France](a.md)."),
        ("She taught in Lyon.", "Marie Curie settled in France."),
        ("She settled in France and Lyon.", "Marie Curie settled in France."),
        ("", "Marie Curie settled in France."),
    ],
)
def test_the_true_half_of_a_sentence_stays_whatever_the_editor_writes(edit, answer):
    using = model(claims=HALVES, mend=edit, judge={edit: "True"})

    assert run(HALF, using)["answer"] == answer


def test_one_wrong_value_is_changed_and_its_neighbour_is_not():
    reply = (
        f"Marie Curie was born in Warsaw. | Warsaw | {BIRTHPLACE}\n"
        "Marie Curie was born in 1870. | 1870 | In what year was Marie Curie born?"
    )

    result = run("She was born in Warsaw in 1870.", model(claims=reply))

    assert result["answer"] == "She was born in Warsaw in 1867."
    assert each(result, "correction") == [None, "1867"]


def test_a_true_denial_is_not_corrected_into_a_false_one():
    draft = "The Berlin Wall did not fall in 1985."
    using = model(
        questions={"1985": "When did the Berlin Wall fall?"},
        recall="The Berlin Wall fell in 1989.",
        judge={draft: "True"},
    )

    assert run(draft, using, "Did the Berlin Wall fall in 1985?")["answer"] == draft


@pytest.mark.parametrize(("wrong", "right"), [("3.95%", "2.75%"), ("3,95 %", "2,75 %")])
def test_a_corrected_figure_is_whole(wrong, right):
    draft, notes = (f"The fund returned {figure}." for figure in (wrong, right))

    result = run(draft, model(judge={draft: "False"}, mend=notes), query="", notes=notes)

    assert (result["answer"], each(result, "correction")) == (notes, [right[:4]])


@pytest.mark.parametrize(
    "layout",
    [
        "She was born in **{}**.",
        "**She** was *born* in {}.",
        "She was born in <b>{}</b>.",
        "She was born in `{}`.",
        "She was [born](https://example.org/a_(b)) in {}.",
        "She was born in {} [1].",
        "She was born in {}.[^2]",
        "She was born[1] in {}.<sup>2</sup>",
    ],
)
def test_a_correction_keeps_the_markup_around_it(layout):
    assert run(layout.format("Paris"))["answer"] == layout.format("Warsaw")


@pytest.mark.parametrize(
    ("draft", "answer"),
    [
        ("She was born in [Paris](https://example.org/Paris).", "She was born in Warsaw."),
        (f"{TABLE}| Curie | Lyon |\n| Curie | 1870 |", f"{TABLE}| Curie | 1867 |"),
        (f"{TABLE}| **Curie** | 1870 [1] |", f"{TABLE}| **Curie** | 1867 [1] |"),
        (
            f"{TABLE}| she | Lyon |\n\nMarie Curie settled in France.",
            "Marie Curie settled in France.",
        ),
        ("**She taught in Lyon. Curie settled in France.**", "**Curie settled in France.**"),
        ("**She settled in France. She taught in Lyon.**", "**She settled in France.**"),
        ("# A\r\n1. She taught in Lyon.\r\n2. Born in 1867.", "# A\r\n1. Born in 1867."),
        ("She taught in Lyon.\n\n~~~\nx = 1\n~~~", "~~~\nx = 1\n~~~"),
        ("Marie Curie taught in Lyon. She was born in 1867.", "Marie Curie was born in 1867."),
    ],
)
def test_what_goes_breaks_no_markup_and_leaves_no_pronoun_behind(draft, answer):
    assert run(draft)["answer"] == answer


def test_an_edit_that_would_break_a_table_is_not_used():
    using = model(mend="Curie was born in 1867.")

    result = run(f"{TABLE}| Curie | 1867 |\n| Marie | 1870 |", using)

    assert result["answer"] == f"{TABLE}| Curie | 1867 |"


def test_layout_and_code_stay_as_written():
    code = "```python\nyear = 1870\n```"
    draft = f"# Life\n\n1. She was born in **Paris**.\n2. She taught in Lyon.\n3. Born in 1867.\n\n{code}\n"  # noqa: E501

    result = run(draft)

    assert (
        result["answer"] == f"# Life\n\n1. She was born in **Warsaw**.\n2. Born in 1867.\n\n{code}"
    )
    assert unchecked(result) == ["# Life\n\n1.", code]


def test_a_remark_on_a_removed_item_goes_with_it():
    draft = "Here are some:\n\n1. Raphael\n2. Cimabue\n\nRaphael is the best. Enjoy!"

    assert run(draft, query=scripted.LIST_QUERY)["answer"] == (
        "Here are some:\n\n1. Cimabue\n\nEnjoy!"
    )


def test_a_correction_that_is_in_the_list_already_is_not_repeated():
    result = run("Mary Shelley, Bram Stoker", query=scripted.SHORT_QUERY)

    assert result["answer"] == "Bram Stoker"


def test_two_unsure_answers_refute_but_supply_no_correction():
    result = run(BORN, model(sure=0.48, explain="Marie Curie was born in Warsaw."), settings=KEEP)

    assert (each(result, "verdict"), result["answer"]) == (["inconsistent"], NOTHING_CONFIRMED)


def test_a_row_that_is_mended_with_its_column_names_stays_a_row():
    using = Scripted(
        claims="Curie was born in Paris. | Paris | Where was Curie born?",
        mend="Who: Curie, Born: Warsaw",
    )

    result = run(f"{TABLE}| Curie | Paris |", using, notes="Curie was born in Warsaw.")

    assert result["answer"] == f"{TABLE}| Curie | Warsaw |"


def test_a_statement_that_another_contains_is_not_said_again():
    both = "Marie Curie discovered radium in 1898."
    claims = (
        "Marie Curie discovered radium. | radium | What did Marie Curie discover?\n"
        f"{both} | 1898 | When did Marie Curie discover radium?"
    )
    using = Scripted(claims=claims, recall=both, mend="")

    assert run(f"{both[:-1]}, despite floods.", using)["answer"] == both


def test_an_edit_leaves_the_half_that_held_word_for_word():
    using = Scripted(
        claims=HALVES,
        answers={
            "Where did Marie Curie settle?": "Marie Curie settled in France.",
            "Where did Marie Curie teach?": "Marie Curie taught in Paris.",
        },
        mend="She moved to France and taught in Paris.",
    )

    assert run(HALF, using)["answer"] == "She settled in [France](a.md) and taught in Paris."


@pytest.mark.parametrize(
    ("word", "answer"), [("True", "Bram Stoker"), ("Unknown", NOTHING_CONFIRMED)]
)
def test_a_blind_short_answer_replaces_a_refuted_one_if_the_judge_accepts_it(word, answer):
    using = Scripted(mend="None", judge={"Bram Stoker wrote Dracula.": word})

    assert run(scripted.SHORT, using, query=scripted.SHORT_QUERY)["answer"] == answer
