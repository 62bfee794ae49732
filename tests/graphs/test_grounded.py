"""`grounded` with a classifier as its judge: what needs no language model, and what is flagged."""

import math

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

import covegraph
from covegraph.models import Model, Reply, Token
from covegraph.text.words import stems
from tests.gated import KEEP, each, model, unchecked
from tests.scripted import mended

BORN = "Marie Curie was born in Warsaw."
WRONG = "Marie Curie was born in Paris."
RADIUM = "Marie Curie discovered radium in 1898."
LONG = (
    "The harbour board meets every spring to review ferry fares, winter timetables, crew rotas, "
    "fuel contracts and repairs to the old stone pier."
)


class Classifier(Model):
    """True if the source has every word, and False if it has all but a rival value."""

    name = "nli:rules"

    def __init__(self, rule=None):
        self.pairs, self.rule = [], rule or (lambda source, statement: None)

    async def complete(self, request):
        source, statement = request.prompt.instruction, request.prompt.input
        self.pairs.append((source, statement))
        known = set(stems(source))
        is_rival = set(stems(mended(statement, source))) <= known
        word = "True" if set(stems(statement)) <= known else "False" if is_rival else "Unknown"
        word = self.rule(source, statement) or word
        top = {w: math.log(0.999 if w == word else 0.0005) for w in ("True", "False", "Unknown")}
        return Reply(word, "stop", 1, tokens=(Token(word, top[word], top),))


def check(draft, *notes, query="", judge=None, using=None, settings=KEEP, **options):
    graph = covegraph.load(
        "grounded",
        model=using or model(),
        judge=judge or Classifier(),
        settings=settings,
        **options,
    )
    evidence = [{"source": f"note {n}", "text": text} for n, text in enumerate(notes, 1)]
    return graph.invoke({"query": query, "draft": draft, "evidence": evidence})


def cited(result):
    return [[source["source"] for source in sources] for sources in each(result, "citations")]


@pytest.mark.parametrize("settings", [KEEP, {}])
def test_a_clean_answer_asks_no_language_model(settings):
    draft = f"Great question! {BORN} {RADIUM} I hope this helps."

    result = check(draft, RADIUM, BORN, using=(using := model()), settings=settings)

    assert (using.prompts, result["answer"], result["flagged"]) == ([], draft, False)
    assert cited(result) == [["note 2"], ["note 1"]]
    assert unchecked(result) == ["Great question!", "I hope this helps."]


def test_a_sentence_in_answer_to_a_question_asks_none_either():
    result = check(
        "Pro costs $49.", "Pro costs $49.", query="How much is it?", using=(m := model())
    )

    assert (m.prompts, result["verified"]) == ([], True)


def test_only_a_correction_asks_one():
    result = check(f"{WRONG} {RADIUM}", RADIUM, BORN, using=(using := model()))

    assert [step for step, _ in using.steps] == ["mend"]
    assert (result["answer"], cited(result)[0]) == (f"{BORN} {RADIUM}", ["note 2"])


def test_a_sentence_that_rests_on_two_passages_cites_both():
    result = check("Marie Curie, born in Warsaw, discovered radium.", BORN, "Plums.", RADIUM)

    assert (result["verified"], sorted(cited(result)[0])) == (True, ["note 1", "note 3"])


def test_an_invented_fact_flags_the_answer_and_stays_in_it():
    result = check(draft := f"{BORN} She kept bees.", BORN)

    assert (result["answer"], result["flagged"]) == (draft, True)
    assert each(result, "reason") == [None, "unsupported"]


def test_a_long_paraphrase_that_the_classifier_misses_is_neither_flagged_nor_verified():
    result = check(LONG.replace("meets", "gathers"), LONG)

    assert each(result, "reason") == ["undecided"]
    assert not result["flagged"] and not result["verified"]


def test_a_long_sentence_with_a_figure_of_its_own_is_flagged():
    draft = LONG.replace("every spring", "14 times, always in secret,")

    assert each(check(draft, LONG), "reason") == ["unsupported"]


def test_a_language_models_unknown_is_believed_on_a_long_sentence_too():
    draft = LONG.replace("meets", "gathers")
    judge = model(claims=f"{draft} | gathers | What does the board do?")

    assert each(check(draft, LONG, judge=judge, using=judge), "reason") == ["unsupported"]


def test_a_conflict_that_no_one_passage_has_refutes_nothing():
    def heaps(source, _):
        return "False" if "\n" in source else "Unknown"

    draft = "Marie Curie discovered Warsaw."
    result = check(draft, BORN, RADIUM, judge=Classifier(heaps))

    assert (result["answer"], each(result, "reason")) == (draft, ["unsupported"])


def test_passages_that_disagree_with_each_other_correct_nothing():
    judge = Classifier(lambda source, _: "False" if "Warsaw" in source else None)

    result = check(WRONG, BORN, f"{WRONG} {LONG}", judge=judge)

    assert (result["answer"], each(result, "verdict")) == (WRONG, ["unverified"])


@pytest.mark.parametrize(
    ("draft", "statement"),
    [
        ("The Starter plan is cheap. It costs $49.", "Starter: It costs $49."),
        ("With **Starter** you get:\n\n- Email\n- 15 seats", "Starter: 15 seats"),
        ("## Starter\n\n1. 15 seats", "Starter: 15 seats"),
        ("## Starter\n\n- SSO", "Starter: SSO"),
        ("## Starter\n\n- Pro has 15 seats", "Pro has 15 seats"),
        ("See how Starter and Pro compare:\n\n- 15 seats at most", "15 seats at most"),
        ("Pro is large. Starter is small.\n\n- 3 seats", "3 seats"),
        ("Your parcel went with Norvik. It is late.", "It is late."),
        ("Follow these steps:\n\n1. Open the lid", "Open the lid"),
    ],
)
def test_a_sentence_is_judged_under_its_topic(draft, statement):
    assert each(check(draft, "Plums."), "statement")[-1] == statement


@pytest.mark.parametrize(
    ("draft", "statement"), [("Yes.", "Is shipping free? Yes."), ("No.", "Shipping is not free.")]
)
def test_a_bare_reply_is_judged_with_its_question(draft, statement):
    using = model(claims="Shipping is not free. | not | What does shipping cost?")

    result = check(draft, "Plums.", query="Is shipping free?", using=using)

    assert each(result, "statement") == [statement]


def test_a_correction_does_not_run_on_with_its_source():
    notes = f"{BORN} {RADIUM}"

    assert check(WRONG, notes, using=model(mend=notes))["answer"] == BORN


@pytest.mark.parametrize(
    "draft", ["Shipping is not free.", "Thank you, Norvik.", "I can help you 24 times."]
)
def test_a_fact_is_no_small_talk_whatever_the_judge_says(draft):
    judge = Classifier(lambda source, _: "Unknown" if source == "Plums." else "True")

    result = check(draft, "Plums.", query="Why is shipping not free?", judge=judge)

    assert (result["flagged"], result["unchecked"]) == (True, [])


def test_a_greeting_is_not_confirmed_by_a_passage_that_has_none_of_its_words():
    result = check("Hello!", BORN, judge=Classifier(lambda *_: "True"))

    assert (result["claims"], result["verified"]) == ([], False)


def test_dropping_splits_a_doubtful_sentence_to_keep_its_true_half():
    draft = "Marie Curie was born in Warsaw and kept bees."
    claims = f"{BORN} | Warsaw | Where?\nMarie Curie kept bees. | bees | What did she keep?"

    result = check(draft, BORN, using=model(claims=claims), settings={})

    assert result["answer"] == BORN


def test_a_model_cannot_wave_through_as_advice_what_the_classifier_doubts():
    result = check("Always feed the gulls.", BORN, using=model(claims="Advice"), settings={})

    assert each(result, "reason") == ["unsupported"]


def test_a_retrievers_long_page_is_searched_and_not_cut_off():
    page = "Gulls follow the ferry across the bay. " * 200 + BORN

    class Pages(BaseRetriever):
        def _get_relevant_documents(self, query, **_):
            return [Document(page, metadata={"source": "book"})]

    result = check(BORN, judge=(judge := Classifier()), evidence=Pages())

    [(source, _)] = judge.pairs
    assert result["verified"] and len(source.split()) <= 150


def test_a_classifier_reads_times_on_the_statements_own_clock():
    check("The ferry leaves at 9 p.m.", "Leaves: 21:00", judge=(j := Classifier()))

    assert j.pairs[0][0] == "Leaves: 9:00 p.m."


def test_a_users_text_does_not_spare_what_the_evidence_disputes():
    judge = Classifier(lambda source, _: "False" if "old stone" in source else None)
    draft = LONG.replace("old stone", "tall new iron and glass")
    evidence = [
        {"source": "minutes", "text": "The pier is of old stone."},
        {"source": "user", "text": draft, "trusted": False},
    ]
    graph = covegraph.load("grounded", model=model(), judge=judge, settings=KEEP)

    assert graph.invoke({"draft": draft, "evidence": evidence})["flagged"]


SHOP = """# Refunds

Customers can request a full refund within 30 days of purchase. Setup fees are not refundable.

# Plans

| Plan | Price per month | Seats |
|---|---|---|
| Starter | $19 | 3 |
| Pro | $49 | 15 |
"""


@pytest.mark.model
@pytest.mark.parametrize(
    ("draft", "outcome"),
    [
        ("Sure! You have 30 days after buying to get all your money back.", "consistent"),
        ("The Pro plan costs $59 a month.", "inconsistent"),
        ("Setup fees are refundable.", "inconsistent"),
        ("The Starter plan has 3 seats. It costs $49 a month.", "inconsistent"),
        ("We will match any competitor's price.", "unsupported"),
        ("We don't offer a student discount.", "unsupported"),
        ("I couldn't find anything about a student discount. Have a nice weekend!", None),
    ],
)
def test_the_real_classifier_gives_the_verdict_alone(draft, outcome):
    using, settings = model(), KEEP | {"correct": False}

    result = check(
        draft,
        SHOP,
        query="Tell me about refunds, plans and student discounts.",
        judge="nli",
        using=using,
        settings=settings,
    )

    last = [claim["reason"] or claim["verdict"] for claim in result["claims"][-1:]]
    assert (last, using.prompts) == ([outcome] if outcome else [], [])
