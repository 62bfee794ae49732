"""The parsers for statements, for a judge's word, and for replies in a user's own form."""

import json
import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covegraph.extend import Reply, Unreadable, parsers
from covegraph.models import Token

LINE = "Tin is a metal. | metal | What is tin?"
TIN = {"statement": "Tin is a metal.", "value": "metal", "question": "What is tin?"}
PIECES = ["|", " | ", "?", "？", "\n", "**", "- ", "Tin", " ", "None", "True", "[", "{"]
messy = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=16).map("".join)
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


def parse(name, text, finish="stop", tokens=(), **variables):
    return parsers()[name].parse(Reply(text, finish, tokens=tokens), variables)


@pytest.mark.parametrize("form", ["{}", "1. {}", "| {} |", "Sure!\n\n- **{}**\nBye."])
def test_a_statement_is_read_in_any_dress(form):
    assert parse("statements", form.format(LINE)) == [TIN]


def test_a_line_that_was_cut_off_is_no_statement():
    assert parse("statements", f"{LINE}\nTin is soft. | soft | How?", "length") == [TIN]


@pytest.mark.parametrize(
    "reply", ["", "Sure!", "None of this is false.", "Tin is a metal. | metal"]
)
def test_only_a_word_for_it_means_that_there_is_no_fact(reply):
    assert parse("statements", "**Opinion**.") == []
    with pytest.raises(Unreadable):
        parse("statements", reply)


@given(messy, st.sampled_from(["stop", "length"]))
def test_every_statement_that_is_read_has_words_and_a_question(reply, finish):
    with suppress(Unreadable):
        for each in parse("statements", reply, finish):
            assert each["statement"] and each["question"].endswith(("?", "？"))


@pytest.mark.parametrize(
    ("reply", "chances"),
    [
        ("True", (1, 0)),
        (" **Yes**.", (1, 0)),
        ("False, since it was 1934.", (0, 1)),
        ("no", (0, 1)),
        ("Unknown", (0, 0)),
    ],
)
def test_without_logprobs_the_judges_word_is_certain(reply, chances):
    found = parse("support", reply)

    assert (found["support"], found["conflict"]) == chances


@pytest.mark.parametrize("reply", ["", "Maybe", "Not true", "True or False?", "No one knows."])
def test_any_other_word_of_the_judges_is_refused(reply):
    with pytest.raises(Unreadable):
        parse("support", reply)


def test_the_spellings_of_a_word_share_its_chance():
    top = {" True": 0.4, "true": 0.2, " False": 0.1, " Un": 0.1, " The": 0.2}
    logprobs = {text: math.log(chance) for text, chance in top.items()}
    tokens = Token("**", 0, {"**": 0}), Token("True", logprobs[" True"], logprobs)

    found = parse("support", "**True", tokens=tokens)

    assert (found["support"], found["conflict"]) == pytest.approx((0.75, 0.125))


@given(st.dictionaries(st.sampled_from(["True", " no", "Un", "The", ""]), st.floats(-800, 0)))
def test_the_chances_are_chances_whatever_the_logprobs(top):
    found = parse("support", "True", tokens=(Token("True", -1, top),))

    assert min(found["support"], found["conflict"]) >= 0
    assert found["support"] + found["conflict"] <= 1 + 1e-9


@given(st.lists(values, max_size=3), st.sampled_from(["{}", "Sure:\n```json\n{}\n```\nBye [1]"]))
def test_json_is_found_whatever_stands_around_it(value, form):
    assert parse("json", form.format(json.dumps(value))) == value


@pytest.mark.parametrize("reply", ["", "42", '[{"a": 1}, {"a"', "[" * 100_000], ids=range(4))
def test_what_is_no_whole_json_is_refused(reply):
    with pytest.raises(Unreadable):
        parse("json", reply)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        (r"^(?P<key>\w)=(?P<n>\d+)$", [{"key": "a", "n": "1"}, {"key": "b", "n": "22"}]),
        (r"=(\d+)", ["1", "22"]),
        (r"\w=", ["a=", "b="]),
    ],
)
def test_a_pattern_gives_records_or_text_and_nothing_that_was_cut_off(pattern, found):
    assert parse("regex", "a=1\n\nb=22\nc=3", "length", pattern=pattern) == found


@given(messy)
def test_a_pattern_finds_something_or_refuses_the_reply(reply):
    if "Tin" in reply:
        assert parse("regex", reply, pattern="Tin") == ["Tin"] * reply.count("Tin")
    else:
        with pytest.raises(Unreadable):
            parse("regex", reply, pattern="Tin")
