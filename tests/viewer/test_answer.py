"""The draft, the final answer and the claims on a run's page."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from covegraph.results import NOTHING_CONFIRMED
from covegraph.viewer.changes import changes
from covegraph.viewer.markdown import markdown_tree
from tests import scripted
from tests.pages import ANSWER, BORN, CLAIMS, PHONE, WON, button, claim, recorded, run, span, texts

pytest_plugins = ["tests.chromium"]


TEXTS = st.lists(st.sampled_from(["Ann", "Paris.", "1. ", "2. ", " ", "\n", "é🏔", ","])).map(
    "".join
)


@given(TEXTS, TEXTS)
def test_what_a_diff_keeps_and_adds_is_exactly_the_answer(draft, answer):
    shown = [text for kind, text in changes(draft, answer) if kind != "removed"]
    assert "".join(shown) == f"{answer}\n"


MARKUP = [
    "word",
    " ",
    "\n",
    "\n\n",
    "**",
    "`",
    "```",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "|-|",
    "[",
    "](u)",
]


def leaves(tree):
    return [tree] if isinstance(tree[0], int) else [x for child in tree[2:] for x in leaves(child)]


@given(st.lists(st.sampled_from([*MARKUP, "\\", "&amp;", "🏔", "    "]), max_size=40).map("".join))
def test_rendered_words_keep_their_order_and_their_place_in_the_source(source):
    found = leaves(markdown_tree(source))
    assert [at for at, _ in found] == sorted(at for at, _ in found)
    assert all(source[at:].startswith(text) for at, text in found if text.isalpha())


@pytest.mark.parametrize("source", [">" * 500 + " deep", "*" * 3000 + "deep" + "*" * 3000])
def test_markdown_that_is_nested_too_deeply_is_shown_as_it_is(source):
    assert leaves(markdown_tree(source)) == [[0, source]]


def marking(draft, *parts):
    """A run in which the last occurrence of each part is a claim."""
    spans = [[draft.rindex(part), draft.rindex(part) + len(part)] for part in parts]
    return run([claim("A claim", "consistent", span=each) for each in spans], draft, draft)


def many_claims():
    verdicts = {130: "unverified", 310: "inconsistent", 480: "inconsistent"}
    lines = [f"Fact {n:03} holds." for n in range(500)]
    claims = [
        claim(line, verdicts.get(n, "consistent"), span=[16 * n, 16 * n + 15])
        for n, line in enumerate(lines)
    ]
    return run(claims, "\n".join(lines), "\n".join(lines))


def test_claims_are_marked_in_place_with_no_badges_even_after_an_emoji(visit):
    page = visit(run(unchecked=[span("Hello 👩‍🔬!")]))
    marked = [
        texts(page, f".draft .{tone}") for tone in ("unchecked", "inconsistent", "consistent")
    ]
    assert marked == [["Hello 👩‍🔬!"], ["Curie was born in Paris"], ["won two Nobel Prizes"]]
    assert page.locator(".draft .badge").count() == 0


def test_markdown_is_rendered_with_each_claim_on_its_own_words(visit):
    draft = (
        "## Prices\n\nSee [Pro](http://x/Pro). A \\*star\\* &amp; **Pro** costs `$9`.\n\n"
        "3. Basic\n4. Basic too\n\n```\nPro\n```\n\n| Plan | Price |\n|---|---|\n| $5 | $5 |"
    )
    page = visit(marking(draft, "**Pro** costs `$9`.", "Basic too", "$5"))

    assert "".join(texts(page, ".draft p mark")) == "Pro costs $9."
    assert texts(page, ".draft p") == ["See Pro. A *star* & Pro costs $9."]
    assert texts(page, ".draft li[value='4'] mark") == ["Basic too"]
    assert texts(page, ".draft :is(h5, strong, pre)") == ["Prices", "Pro", "Pro"]
    assert [cell.locator("mark").count() for cell in page.locator(".draft td").all()] == [0, 1]


def test_the_answer_shows_as_a_diff_or_as_it_is(visit):
    page = visit(run())
    assert texts(page, "del, ins") == ["Paris", "Warsaw"]
    page.get_by_label("Show changes").uncheck()
    assert texts(page, ".final") == [ANSWER]


@pytest.mark.parametrize(
    ("draft", "answer", "shown", "removed"),
    [
        ("Ted Kennedy, John Kerry, Al Gore", "John Kerry, Al Gore", None, "Ted Kennedy,"),
        ("Cats purr. Dogs bark.", "Dogs bark.", None, "Cats purr."),
        ("Ann was here.", "Bob was here.", "Ann Bob was here.", "Ann"),
        ("1. Ann\n2. Bob\n3. Cy", "1. Ann\n2. Cy", "AnnBobCy", "Bob"),
    ],
)
def test_a_diff_keeps_its_spaces_and_ignores_renumbering(visit, draft, answer, shown, removed):
    page = visit(run([], draft, answer))
    assert (texts(page, ".final"), texts(page, "del")) == ([shown or draft], [removed])


def test_nothing_confirmed_does_not_look_like_a_success(visit):
    page = visit(run(answer=NOTHING_CONFIRMED))
    colour = "element => getComputedStyle(element).color"

    assert texts(page, ".final") == [NOTHING_CONFIRMED] and not texts(page, "ins")
    green = page.locator(".badge.consistent").evaluate(colour)
    assert page.locator(".final").evaluate(colour) != green


def test_the_final_answer_says_what_in_it_was_not_confirmed(visit):
    doubted = claim("Curie won two", "unverified", span=span("won two Nobel Prizes"))
    page = visit(run([CLAIMS[0], doubted], unchecked=[span("Hello")]))
    said = "It still holds 1 unconfirmed claim, and text that was not checked."
    expect(page.locator(".caveat").last).to_have_text(said)
    expect(visit(recorded("factored")).locator(".caveat").last).to_contain_text(
        "nothing checked again"
    )
    assert texts(visit(recorded()), ".caveat:visible") == []


def test_a_claim_shows_its_statement_then_each_finding_in_order_then_the_decision(visit):
    model = scripted.Scripted(sure=0.3, explain={scripted.BIRTHPLACE: "She was born in Warsaw."})
    page = visit(recorded(model=model, query=scripted.PROSE_QUERY))

    assert texts(page, ".statement") == ["Marie Curie was born in Paris."]
    assert texts(page, ".question-asked") == [scripted.BIRTHPLACE] * 2
    assert texts(page, ".said strong") == ["Warsaw", "False", "She was born in Warsaw.", "False"]
    assert texts(page, ".of-judgement .finding-head > span")[1] == "The judge read finding 3"
    decision = "Not confirmed: the blind answer differs, but the model is not sure; it was removed"
    expect(page.locator(".decision")).to_contain_text(decision)


def test_the_decision_names_its_grounds_and_what_became_of_the_claim(visit):
    page = visit(recorded())
    assert texts(page, ".decision p")[0] == (
        "Refuted: what the model says without seeing the draft contradicts it, "
        "so the answer says “Warsaw” instead."
    )
    expect(page.locator(".of-edit")).to_contain_text("Edit, now in the answer")
    page.locator("mark.consistent").click()
    assert texts(page, ".decision p")[0].endswith("agrees with it, so it stays.")


def test_the_deciding_words_are_marked_in_the_cited_passage(visit):
    notes = "Her husband was Pierre. Marie Curie was born in Warsaw. She loved cycling."
    page = visit(recorded("grounded", evidence=[{"source": "notes.md", "text": notes}]))
    page.locator(".draft mark.inconsistent").click()

    assert texts(page, ".cited") == [notes]
    assert texts(page, ".cited .shared") == ["Marie Curie", "born"]
    assert texts(page, ".cited .rival") == ["Warsaw"]


def test_the_arrow_keys_work_on_a_fresh_page_and_reach_every_claim(visit):
    shared = span("Curie was born in Paris")
    claims = [claim("A", None), claim("B", "partial", span=shared), claim("C", None, span=shared)]
    page = visit(run(claims))
    for key, text in [("ArrowRight", "C"), ("ArrowRight", "A"), ("ArrowLeft", "C")]:
        page.keyboard.press(key)
        expect(page.locator(".statement")).to_have_text(text)
    page.locator(".draft mark").click()
    expect(page.locator(".statement")).to_have_text("B")


def test_among_500_claims_one_jumps_to_the_next_problem_and_filters_by_verdict(visit):
    page = visit(many_claims())
    expect(page.locator("mark.chosen")).to_be_in_viewport()
    for number in 480, 130, 310:
        button(page, "Next problem").click()
        expect(page.locator(".statement")).to_have_text(f"Fact {number} holds.")
        expect(page.locator("mark.chosen")).to_be_in_viewport()

    button(page, "2 inconsistent").click()
    assert texts(page, ".draft mark:not(.dim)") == ["Fact 310 holds.", "Fact 480 holds."]
    assert texts(page, ".claim-list li") == ["✕Fact 310 holds.", "✕Fact 480 holds."]
    for key, number in ("ArrowRight", 480), ("n", 310):
        page.keyboard.press(key)
        expect(page.locator(".statement")).to_have_text(f"Fact {number} holds.")


def test_on_a_phone_a_tapped_claim_opens_on_screen_and_closes(visit):
    page = visit(run())
    page.set_viewport_size(PHONE)
    page.locator("mark.consistent").click()

    for part in ".statement", ".decision", "mark.chosen", ".dismiss":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
    assert WON in texts(page, ".claim")[0] and BORN not in texts(page, ".claim")[0]
    button(page, "Close").click()
    expect(page.locator(".sheet")).to_have_count(0)
