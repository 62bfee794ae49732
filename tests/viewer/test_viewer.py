"""What holds of every page: text stays text, nothing loads, and it fits a phone or a notebook."""

import json
import pickle

import pytest
import yaml
from playwright.sync_api import expect

import covegraph
from covegraph import viewer
from covegraph.runs.trace import Outline
from tests import scripted
from tests.pages import BORN, PHONE, button, call, claim, finished, report, run, texts

pytest_plugins = ["tests.chromium"]


def test_model_text_stays_text(visit):
    text = "</script><!--<script><b>{{ 7*7 }}</b> $data ${1} &amp; [bold] \u2028"
    said = claim(text, "unverified", span=[0, len(text)], question=text, answer=text, note=text)
    outline = [Outline(name=text, kind=text, next=[""])]
    calls = [call(text, text)]
    page = visit(run([said], text, text, query=text, calls=calls, outline=outline, problems=[text]))
    page.locator(".calls summary").click()
    for place in ["h1", ".statement", ".question-asked", ".reply", ".notice p", ".node .name"]:
        assert page.locator(place).text_content() == text
    expect(page.locator(".draft")).to_contain_text("</script><!--<script><b>{{ 7*7 }}</b>")
    assert page.locator("b").count() == 0


def test_markdown_has_no_live_links_images_or_html(visit):
    draft = "[Docs](https://example.org) ![A map](map.png) <https://example.org> <img src=map.png>"
    page = visit(run([], draft, draft))
    expect(page.locator(".draft")).to_have_text("Docs A map https://example.org <img src=map.png>")
    assert page.locator("main :is(a, img, [href], [src])").count() == 0


def test_the_page_is_forbidden_to_load_anything(browser):
    page = browser.new_page()
    page.set_content(viewer.html(run()))
    assert page.evaluate("fetch('data:,x').then(() => 'loaded', () => 'refused')") == "refused"
    page.close()


@pytest.mark.parametrize("shown", [run(query="Long" * 60), report()], ids=["run", "eval"])
def test_a_phone_needs_no_sideways_scrolling(visit, shown):
    page = visit(shown)
    page.set_viewport_size(PHONE)
    page.locator("summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_theme_follows_the_system_until_it_is_switched_and_is_then_remembered(visit):
    page = visit(run())
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.locator("#theme").click()
    assert page.evaluate(background) == light
    page.reload()
    assert page.evaluate(background) == light


def test_a_term_is_defined_where_it_appears(visit):
    page = visit(run())
    page.locator(".claim dfn", has_text="blind").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("without the draft")
    page.locator(".claim .badge").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Refuted")


def test_a_result_a_trace_and_an_eval_display_themselves_in_a_notebook(visit):
    graph = covegraph.load(model=scripted.Scripted())
    result = finished(graph.ainvoke({"query": scripted.PROSE_QUERY}))
    cells = [each._repr_html_() for each in (result, run(), report())]
    frames = visit("<meta charset=utf-8>" + "".join(cells)).locator("iframe")
    of_result, of_run, of_eval = (frame.content_frame for frame in frames.all())

    expect(of_result.locator(".statement")).to_have_text("Marie Curie was born in Paris.")
    expect(of_run.locator(".claim")).to_contain_text(BORN)
    button(of_eval, "Open run").dispatch_event("click")
    expect(of_eval.locator("h1")).to_have_text("Who was Curie?")
    button(of_eval, "Back").dispatch_event("click")
    expect(of_eval.locator("h1")).to_have_text("people.jsonl")
    assert texts(of_eval, "h2") == ["Scores", "Questions"]


def test_a_result_is_still_a_plain_dict_to_json_yaml_and_pickle():
    result = finished(covegraph.load(model=scripted.Scripted()).ainvoke({"query": "Curie?"}))
    copies = json.loads(json.dumps(result)), yaml.safe_load(yaml.safe_dump(result))
    unpickled = pickle.loads(pickle.dumps(result))

    assert [*copies, unpickled] == [result] * 3
    assert type(unpickled) is dict and repr(result) == repr(unpickled)


def test_examples_that_prompts_share_are_stored_once():
    page = viewer.html(run(calls=[call(f"Question {n}?", "A", n) for n in range(50)]))
    assert page.count("Example 7?") == 1
