"""The default graph on what real drafts and real servers write: Markdown, chatter and junk."""

import math
from dataclasses import replace

import pytest

from covegraph import limits
from covegraph.models import Model, Reply, Token
from covegraph.results import NOTHING_CONFIRMED
from covegraph.text.sentences import sentence_spans
from tests import scripted
from tests.scripted import Scripted, step_of
from tests.test_gated import BIRTHPLACE, QUERY, run

KEEP = {"unverified": "keep"}
TABLE = "| Who | Born |\n|---|---|\n"


class Constant(Model):
    name = "constant"

    def __init__(self, text):
        self.text = text

    async def complete(self, request):
        return Reply(self.text)


class Chat(Scripted):
    """Has no logprobs, and puts one-word replies in bold type."""

    def __init__(self, birthplace="Warsaw"):
        super().__init__(answers={BIRTHPLACE: birthplace}, sure=None)

    async def complete(self, request):
        reply = replace(await super().complete(request), chat=True)
        if step_of(request.prompt.text()) not in ("same", "several"):
            return reply
        if request.max_tokens == 1:
            return replace(reply, text="**", finish="length")
        return replace(reply, text=f"**{reply.text}**")

    def _pattern(self, *_):
        return "Sure, to see who is from Florence:\n\n**Where was X born?** | **Florence**"


@pytest.mark.parametrize("junk", ["", "Yes", "No", "Yes, that is so.", "In short, no.", "Banana"])
@pytest.mark.parametrize(
    ("query", "draft"),
    [
        (scripted.LIST_QUERY, scripted.LIST),
        (scripted.SHORT_QUERY, scripted.SHORT),
        (QUERY, scripted.PROSE),
        ("Is the earth quite flat?", "The earth is quite flat."),
    ],
)
def test_a_server_with_one_reply_decides_nothing(junk, query, draft):
    result = run(draft, using=Constant(junk), query=query)

    assert result["answer"] == NOTHING_CONFIRMED
    assert {claim["verdict"] for claim in result["claims"]} == {"unverified"}


def test_a_faint_yes_behind_another_word_is_no_verdict():
    class Wordy(Scripted):
        async def complete(self, request):
            if step_of(request.prompt.text()) != "same":
                return await super().complete(request)
            top = {"The": math.log(0.99), "Yes": math.log(0.001)}
            return Reply("The", "length", tokens=(Token("The", top["The"], top),))

    using = Wordy(answers={scripted.SHORT_QUERY: "a novelist"})

    assert run(scripted.SHORT, using=using, query=scripted.SHORT_QUERY)["answer"] == (
        NOTHING_CONFIRMED
    )


@pytest.mark.parametrize(
    ("reply", "verdict", "correction"),
    [
        ("Marie Curie was born in **Warsaw**, Poland.", "inconsistent", "Warsaw"),
        ("Sure! The answer is:\n\n**Warsaw**", "inconsistent", "Warsaw"),
        ("She was born in Warsaw. She later moved to Paris.", "unverified", None),
        ("I'm sorry, I don't have information about that.", "unverified", None),
        ("I cannot help with that.", "unverified", None),
    ],
)
def test_a_chat_reply_counts_for_what_it_answers(reply, verdict, correction):
    born = run(scripted.PROSE, using=Chat(reply), settings=KEEP)["claims"][0]

    assert (born["verdict"], born["correction"]) == (verdict, correction)


def test_a_remark_before_a_lists_test_is_not_asked():
    result = run(scripted.LIST, using=Chat(), query=scripted.LIST_QUERY)

    assert result["answer"] == scripted.LIST_CORRECTED
    assert result["claims"][1]["question"] == "Where was Raphael born?"


@pytest.mark.parametrize(
    "draft",
    [
        "She was born in Warsaw, see https://example.org/Paris/1870 for it.",
        "She settled in [France](https://example.org/Lyon_(1870)).",
        "She settled in France, as `born(1870)` shows.",
        "She settled in France [1].",
        "She settled in France.[^2]",
    ],
)
def test_code_addresses_and_footnote_marks_are_no_claims(draft):
    result = run(draft)

    assert (result["answer"], len(result["claims"])) == (draft, 1)


@pytest.mark.parametrize(
    ("draft", "answer"),
    [
        ("She was born in `1870`.", "She was born in `1867`."),
        ("She was born in [Paris](https://example.org/Paris).", "She was born in Warsaw."),
        ("She settled in [France](a.md) and taught in Lyon.", "She settled in [France](a.md)."),
        (f"{TABLE}| Curie | Lyon |\n| Curie | 1870 |", f"{TABLE}| Curie | 1867 |"),
        (f"{TABLE}| she | Lyon |\n\nShe settled in France.", "She settled in France."),
        ("**She taught in Lyon. She settled in France.**", "**She settled in France.**"),
        ("**She settled in France. She taught in Lyon.**", "**She settled in France.**"),
        ("# A\r\n1. She taught in Lyon.\r\n2. Born in 1867.", "# A\r\n1. Born in 1867."),
        ("She taught in Lyon.\n\n~~~\nx = 1\n~~~", "~~~\nx = 1\n~~~"),
        ("Marie Curie taught in Lyon. It is in France.", "It is in France."),
        ("The Academy was in Lyon. She settled in France.", "She settled in France."),
        ("The Academy was in Lyon. It is in France.", "The Academy is in France."),
    ],
)
def test_a_splice_breaks_no_markup_and_invents_no_subject(draft, answer):
    assert run(draft)["answer"] == answer


def test_a_remark_on_a_removed_item_goes_with_it():
    draft = "Here are some:\n\n1. Raphael\n2. Cimabue\n\nRaphael is the best. Enjoy!"

    assert run(draft, query=scripted.LIST_QUERY)["answer"] == (
        "Here are some:\n\n1. Cimabue\n\nEnjoy!"
    )


def test_a_table_is_checked_row_by_row_whatever_the_query():
    result = run(f"{TABLE}| Curie | 1870 |", query=scripted.LIST_QUERY)

    assert result["answer"] == f"{TABLE}| Curie | 1867 |"


@pytest.mark.parametrize("layout", ["# {}", "```\n{}\n```", "    {}", "<p>{}</p>"])
def test_evidence_is_read_in_any_layout(layout, tmp_path):
    (notes := tmp_path / "notes.md").write_text(layout.format("Marie Curie was born in Warsaw."))

    result = run("Marie Curie was born in Paris.", "grounded", evidence=notes)

    assert result["answer"] == "Marie Curie was born in Warsaw."


@pytest.mark.parametrize("unit", ["Paris in 1870 and ", "a"])
def test_an_endless_sentence_is_checked_whole_in_parts(unit):
    text = unit * (10 * limits.SENTENCE_CHARS // len(unit))

    parts = [text[start:end] for start, end in sentence_spans(text)]

    assert max(map(len, parts)) <= limits.SENTENCE_CHARS
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
