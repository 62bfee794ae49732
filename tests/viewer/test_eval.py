"""An eval's page."""

import json

import pytest
from playwright.sync_api import expect

from covegraph import viewer
from covegraph.evals.evaluation import evaluate
from covegraph.evals.report import Outcome
from covegraph.evals.runner import Runner
from covegraph.results import NOTHING_CONFIRMED
from tests import scripted
from tests.pages import BORN, button, report, saved, texts
from tests.paths import FIXTURES

pytest_plugins = ["tests.chromium"]

PAINTERS = {"question": scripted.LIST_QUERY, "answers": ["Sandro Botticelli", "Cimabue"]}


@pytest.fixture
def evaluated(tmp_path):
    def evaluated(rows, graphs, **options):
        (data := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return saved(evaluate(data, graphs, Runner(scripted.Scripted(), cache=False), **options))

    return evaluated


def pair(page):
    """The variants that the selectors name, and those on the first card."""
    named = [menu.input_value() for menu in page.locator("select").all()]
    return named, texts(page.locator(".question").first, ".outcome code")


def test_an_eval_shows_scores_and_filters_the_questions_that_got_worse(visit):
    page = visit(report())
    assert page.locator("td.headline").all_text_contents() == ["0.25", "0.500.40 – 0.60"]
    page.get_by_role("button", name="Got worse").click()
    assert page.locator(".question h3").all_text_contents() == ["Down?", "Broken?"]
    first = page.locator(".question").first
    assert first.locator(".answer").all_text_contents() == ["Draft of Down?", "Paris"]
    page.get_by_label("Compare").select_option("gated")
    page.get_by_label("with", exact=True).select_option("draft")
    assert page.locator(".question h3").all_text_contents() == ["Up?"]
    page.get_by_label("Search questions").fill("down")
    expect(page.locator(".questions")).to_have_text("No question fits.")


def test_an_emptied_answer_got_worse(visit, evaluated):
    page = visit(evaluated([PAINTERS], ["gated", "gated:threshold=0.99"]))

    assert pair(page) == (["gated", "gated:threshold=0.99"],) * 2
    assert texts(page, ".answer") == [scripted.LIST_CORRECTED, NOTHING_CONFIRMED]
    assert texts(page, ".segments button")[1:3] == ["Got worse 1", "Got better 0"]
    assert texts(page, ".question-head .badge") == ["▼ 2 fewer right"]
    assert texts(page, ".comparison") == [
        "gated is better than gated:threshold=0.99, which answered no question."
    ]


@pytest.mark.parametrize(
    ("before", "after", "badges"),
    [
        ((2, 2, 0.5), (1, 0, 1.0), ["▼ 1 fewer right", "▲ but a higher score"]),
        ((0, 2, 0.0), (0, 0, None), ["▲ better"]),
        ((2, 0, 1.0), (2, 0, 1.0), []),
    ],
)
def test_losing_right_items_is_worse_and_losing_only_wrong_ones_better(
    visit, before, after, badges
):
    shown = report()
    shown.questions[1:] = []
    shown.questions[0].outcomes = {
        graph: Outcome(right=["r"] * right, wrong=["w"] * wrong, score=score)
        for graph, (right, wrong, score) in [("draft", before), ("gated", after)]
    }
    assert texts(visit(shown), ".question-head .badge") == badges


def test_it_says_which_variant_is_better_or_that_the_difference_is_noise(visit, evaluated):
    page = visit(evaluated([PAINTERS] * 5, ["baseline", "gated", "factored"]))
    said = page.locator(".comparison")

    expect(said).to_contain_text("gated is better than baseline. Precision is 1.00 for gated")
    page.get_by_label("Compare").select_option("factored")
    expect(said).to_contain_text("The difference is within noise.")


def test_one_graph_opens_beside_the_draft_and_is_plotted_against_what_it_keeps(visit, evaluated):
    page = visit(evaluated([PAINTERS], ["gated"]))
    draft, gated = (point.bounding_box() for point in page.locator(".plot circle").all())

    assert pair(page) == (["draft", "gated"],) * 2
    expect(page.locator(".comparison")).to_contain_text("too few questions")
    assert texts(page, ".plot .title") == ["Right answers kept", "Precision"]
    assert gated["y"] < draft["y"] and gated["x"] == pytest.approx(draft["x"], abs=1)
    assert page.locator(".plot polyline").count() == 1


def test_selectors_and_cards_agree_after_back_forward_and_reloading(visit):
    page = visit(report())
    page.get_by_label("Compare").select_option("gated")
    page.get_by_label("with", exact=True).select_option("draft")
    chosen = (["gated", "draft"],) * 2

    page.go_back()
    page.go_forward()
    expect(page.locator("h1")).to_have_text("people.jsonl")
    assert pair(page) == chosen
    page.reload()
    assert pair(page) == chosen


def test_the_run_behind_an_answer_opens_and_back_returns_to_it(visit):
    page = visit(report())
    for go_back in page.go_back, lambda: page.keyboard.press("Escape"):
        button(page, "Open run").press("Enter")
        expect(page.locator(".claim")).to_contain_text(BORN)
        go_back()
        expect(button(page, "Open run")).to_be_focused()
    page.go_forward()
    expect(page.locator("h1")).to_have_text("Who was Curie?")


def test_failed_and_incomplete_questions_show_beside_the_scores_and_have_filters(visit):
    shown = report()
    shown.summaries[1].metrics |= {"failed": 1, "incomplete": 1}
    shown.questions[2].outcomes["gated"].counts = {"incomplete": 1}
    page = visit(shown)

    for kind, question in ("1 failed", "Broken?"), ("1 incomplete", "Level?"):
        button(page.locator(".scores"), kind).click()
        assert texts(page, ".question h3") == [question]
    assert texts(page, ".segments button")[3:] == ["Failed 1", "Incomplete 1"]


def test_every_score_of_a_qa_eval_fits_a_laptop(visit, evaluated):
    row = {"question": scripted.SHORT_QUERY, "answers": [scripted.SHORT_CORRECTED]}
    page = visit(evaluated([row], ["gated", "gated:threshold=0.5:correct=false"], controls=True))
    page.get_by_text("Other scores").click()

    expect(page.get_by_role("rowheader", name="partial f1")).to_be_visible()
    hidden = "tables => tables.map(table => table.scrollWidth - table.clientWidth)"
    assert page.locator(".table").evaluate_all(hidden) == [0, 0]


@pytest.mark.parametrize(
    ("labels", "marked"),
    [
        ({"spans": [[24, 29]]}, "Paris"),
        ({"claims": [{"text": scripted.PROSE[:30], "label": "false"}]}, scripted.PROSE[:30]),
    ],
)
def test_labelled_spans_show_beside_those_that_were_flagged(visit, evaluated, labels, marked):
    row = {"question": scripted.PROSE_QUERY, "text": scripted.PROSE} | labels
    page = visit(evaluated([row], ["gated"]))

    assert texts(page, ".answer") == [scripted.PROSE] * 2
    assert texts(page, "mark.labelled") == [marked]
    assert texts(page, "mark.flagged") == [scripted.PROSE[:30]]


def test_a_long_eval_shows_its_questions_a_part_at_a_time(visit):
    shown = report()
    shown.questions *= 15
    page = visit(shown)
    expect(page.locator(".question")).to_have_count(50)
    button(page, "Show more").click()
    expect(page.locator(".question")).to_have_count(60)


def test_an_older_eval_of_spans_shows_its_scores_and_the_sentences_that_it_got_wrong(visit):
    page = visit(viewer.open_saved(FIXTURES / "eval-2.json"))

    expect(page.get_by_role("columnheader", name="balanced accuracy")).to_be_visible()
    expect(page.get_by_text("Flagged, but clean: Marie Curie discovered radium")).to_be_visible()
    button(page, "Open run").first.click()
    expect(page.locator(".draft")).to_have_text("Marie Curie was born in Paris.")
