"""The default graph on what real servers write: chatter, bold type and junk."""

import math
from dataclasses import replace

import pytest

from covegraph.models import Model, Reply, Token
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.gated import KEEP, each, run
from tests.prompts import step_of
from tests.scripted import BIRTHPLACE, Scripted


class Constant(Model):
    name = "constant"

    def __init__(self, text):
        self.text = text

    async def complete(self, request):
        return Reply(self.text)


class Chat(Scripted):
    """Has no logprobs, opens its lists with a remark, and likes bold type."""

    def __init__(self, birthplace="Warsaw"):
        super().__init__(answers={BIRTHPLACE: birthplace}, sure=None)

    async def complete(self, request):
        reply = replace(await super().complete(request), chat=True)
        step = step_of(request.prompt.text())
        if step in ("claims", "conditions"):
            bold = " | ".join(f"**{part}**" for part in reply.text.split(" | "))
            return replace(reply, text=f"Sure, here you are:\n\n- {bold}")
        return replace(reply, text=f"**{reply.text}**") if step == "judge" else reply


@pytest.mark.parametrize(
    "junk", ["", "Yes", "No", "True", "Yes, that is so.", "In short, no.", "Banana"]
)
@pytest.mark.parametrize(
    ("query", "draft"),
    [
        (scripted.LIST_QUERY, scripted.LIST),
        (scripted.SHORT_QUERY, scripted.SHORT),
        (scripted.PROSE_QUERY, scripted.PROSE),
        ("Is the earth quite flat?", "The earth is quite flat."),
    ],
)
def test_a_server_with_one_reply_decides_nothing(junk, query, draft):
    result = run(draft, Constant(junk), query)

    assert result["answer"] == NOTHING_CONFIRMED
    assert set(each(result, "verdict")) == {"unverified"}


def test_a_faint_yes_behind_another_word_is_no_verdict():
    class Wordy(Scripted):
        async def complete(self, request):
            if step_of(request.prompt.text()) != "judge":
                return await super().complete(request)
            top = {"The": math.log(0.99), "True": math.log(0.001)}
            return Reply("The", "length", tokens=(Token("The", top["The"], top),))

    assert run(scripted.PROSE_CORRECTED, Wordy())["answer"] == NOTHING_CONFIRMED


@pytest.mark.parametrize(
    ("reply", "verdict", "correction"),
    [
        ("Marie Curie was born in **Warsaw**, Poland.", "inconsistent", "Warsaw"),
        ("Sure! The answer is:\n\n**Warsaw**", "inconsistent", "Warsaw"),
        ("I'm sorry, I don't know. Perhaps Paris.", "unverified", None),
        ("I cannot help with that.", "unverified", None),
    ],
)
def test_a_chat_reply_counts_for_what_it_answers(reply, verdict, correction):
    born = run(scripted.PROSE, Chat(reply), settings=KEEP)["claims"][0]

    assert (born["verdict"], born["correction"]) == (verdict, correction)


def test_a_remark_before_a_lists_conditions_is_not_asked():
    result = run(scripted.LIST, Chat(), scripted.LIST_QUERY)

    assert result["answer"] == scripted.LIST_CORRECTED
    assert result["claims"][1]["question"] == "Where was the painter Raphael born?"


@pytest.mark.parametrize("text", ["{{ 7*7 }}", "{# x", "[bold]", "=1+1"])
def test_what_looks_like_a_template_stays_text_in_every_prompt(text):
    using = Scripted(answers={BIRTHPLACE: f"Warsaw {text}"})

    result = run(f"Marie Curie {text} was born in Paris.", using)

    assert result["answer"] == f"Marie Curie {text} was born in Warsaw."
    for step, variable in ("claims", "sentence"), ("judge", "statement"), ("mend", "source"):
        assert text in using.asked(step, variable)[0]
