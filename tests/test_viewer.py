"""The page, in real headless Chromium. Each test also fails on a script error or a request."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from covegraph import load, record, viewer
from covegraph.evals.evaluation import evaluate
from covegraph.evals.report import Outcome, Question, Report, Summary
from covegraph.evals.runner import Runner
from covegraph.models import Model, Reply
from covegraph.runs import store
from covegraph.runs.trace import Call, Outline, Trace
from covegraph.viewer.changes import changes

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

ABOUT = {"created": "2025-01-01T12:00:00Z", "model": "scripted"}
DRAFT = "Hello 👩‍🔬! Curie was born in Paris, and won two Nobel Prizes."
ANSWER = DRAFT.replace("Paris", "Warsaw")
EXAMPLES = "Answer briefly.\n\n" + "".join(f"Q: Example {n}?\nA: Yes.\n\n" for n in range(30))
BORN, WON = "Where was Curie born?", "How many Nobel Prizes did Curie win?"
REPLY = Outline(name="reply", kind="generate", next=[""])
OUTLINE = [
    Outline(name="draft", kind="generate", next=["answers"]),
    Outline(name="answers", kind="map", next=[""], blind=True, sees=["question"], nodes=[REPLY]),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    page, surprises, path = browser.new_page(), [], tmp_path / "page.html"
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: surprises.append(error.stack))
    page.on("console", lambda message: surprises.append(message.text))  # CSP refusals too
    page.on("request", lambda sent: sent.url == path.as_uri() or surprises.append(sent.url))

    def visit(shown):
        path.write_text(shown if isinstance(shown, str) else viewer.html(shown), "utf-8")
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert surprises == []


def span(text):
    return [DRAFT.index(text), DRAFT.index(text) + len(text)]


def claim(text, verdict, **fields):
    empty = dict.fromkeys(
        ["span", "value", "question", "answer", "correction", "confidence", "note"]
    )
    return empty | {"text": text, "verdict": verdict, "citations": []} | fields


def call(question, reply, branch=0, start=1.0, **fields):
    usual = {"node": "answers.reply", "blind": True, "prompt": f"{EXAMPLES}Q: {question}\nA:"}
    times = {"start": start, "end": start + 1}
    return Call(**usual | times | fields, branch=[branch], model="scripted", reply=reply)


CLAIMS = [
    claim(
        "Curie was born in Paris",
        "inconsistent",
        span=span("Curie was born in Paris"),
        question=BORN,
        answer="Warsaw",
        confidence=0.04,
        citations=[{"source": "curie.md", "text": "She was born in Warsaw."}],
    ),
    claim("Curie won two", "consistent", span=span("won two Nobel Prizes"), question=WON),
]


def run(claims=CLAIMS, draft=DRAFT, answer=ANSWER, unchecked=(), **fields):
    usage = {"calls": 2, "prompt_tokens": 0, "completion_tokens": 0}
    result = {"draft": draft, "answer": answer, "claims": claims, "unchecked": unchecked}
    usual = {
        "query": "Who was Curie?",
        "outline": OUTLINE,
        "result": result | {"task": "longform", "status": "complete", "usage": usage},
        "calls": [call(BORN, "Warsaw"), call(WON, "Two", branch=1)],
    }
    return Trace(**ABOUT, graph="gated", **usual | fields)


def report():
    def question(query, before, after):
        outcomes = {"draft": Outcome(answer=f"Draft of {query}", score=before), "gated": after}
        return Question(id=query, query=query, gold=["Warsaw"], outcomes=outcomes)

    return Report(
        **ABOUT,
        data="people.jsonl",
        scoring="qa",
        headline="f1",
        summaries=[
            Summary(graph="draft", role="draft", metrics={"f1": 0.25, "calls": 1}),
            Summary(graph="gated", metrics={"f1": 0.5}, intervals={"f1": (0.4, 0.6)}),
        ],
        questions=[
            question("Up?", 0, Outcome(answer="Warsaw", right=["Warsaw"], score=1, trace=run())),
            question("Down?", 1, Outcome(answer="Paris", wrong=["Paris"], score=0)),
            question("Level?", 1, Outcome(answer="Warsaw", score=1)),
            question("Broken?", 0, Outcome(error="The server went away.")),
        ],
    )


class Scripted(Model):
    name = "scripted"

    def __init__(self):
        self.prompts = []

    async def complete(self, request):
        self.prompts.append(request.prompt.text())
        return Reply(f"Curie was born in Paris, {BORN}\nCurie won two Nobel Prizes, {WON}")


def saved(work):
    """Do the work off Playwright's event loop, and pass its record through the store."""
    with ThreadPoolExecutor() as thread:
        return viewer.open_saved(store.save(thread.submit(asyncio.run, work).result()))


def test_a_real_run_shows_its_fan_out_its_blind_calls_and_every_exact_prompt(visit):
    model = Scripted()
    graph = load("factored", task="longform", model=model)
    draft = "Curie was born in Paris and won two Nobel Prizes."
    page = visit(saved(record(graph, {"query": "Who was Curie?", "draft": draft})))
    expect(page.locator(".node.blind.taken .count")).to_have_text("2 branches")
    assert page.locator(".edge:not(.taken)").count() == 0
    assert page.locator(".span.blind").count() == 2
    expect(page.locator(".claim .link").first).to_have_text("checked.answers.answer[0][0]")
    for row in page.locator("summary").all():
        row.click()
    expect(page.locator(".prompt")).to_have_count(len(model.prompts))
    assert sorted(page.locator(".prompt").all_text_contents()) == sorted(model.prompts)


def test_a_real_eval_leads_to_the_run_of_each_variant(visit, tmp_path):
    data = tmp_path / "cities.jsonl"
    data.write_text('{"question": "Where did Curie live?", "answers": ["Paris"]}')
    page = visit(saved(evaluate(data, ["factored"], Runner(Scripted(), cache=False))))
    assert page.locator(".outcome code").all_text_contents() == ["draft", "factored"]
    page.get_by_role("button", name="Open run").last.click()
    expect(page.locator("dialog h1")).to_have_text("Where did Curie live?")


TEXTS = st.lists(st.sampled_from(["Ann", "Paris.", "1. ", "2. ", " ", "\n", "é🏔", ","])).map(
    "".join
)


@given(TEXTS, TEXTS)
def test_what_a_diff_keeps_and_adds_is_exactly_the_answer(draft, answer):
    shown = [text for kind, text in changes(draft, answer) if kind != "removed"]
    assert "".join(shown) == f"{answer}\n"


def test_claims_are_marked_in_place_and_labelled_even_after_an_emoji(visit):
    page = visit(run(unchecked=[span("Hello 👩‍🔬!")]))
    marked = ["Hello 👩‍🔬!", "Curie was born in Paris", "won two Nobel Prizes"]
    assert page.locator(".draft mark").all_text_contents() == marked
    labels = ["unchecked", "✕ inconsistent", "✓ consistent"]
    assert page.locator(".draft .badge").all_text_contents() == labels


def test_the_answer_shows_as_a_diff_or_as_it_is(visit):
    page = visit(run())
    assert page.locator("del, ins").all_text_contents() == ["Paris", "Warsaw"]
    page.get_by_label("Show changes").uncheck()
    assert page.locator(".final").text_content() == ANSWER


def test_renumbered_items_are_not_shown_as_changed(visit):
    page = visit(run([], draft="1. Ann\n2. Bob\n3. Cy", answer="1. Ann\n2. Cy"))
    assert page.locator("del, ins").all_text_contents() == ["2. Bob\n"]


def test_a_chosen_claim_shows_its_findings_and_leads_to_its_call(visit):
    page = visit(run())
    page.locator("mark.consistent").click()
    expect(page.locator(".claim")).to_contain_text(WON)
    page.locator("mark.inconsistent").click()
    for shown in [BORN, "Blind answerWarsaw", "4% that", "She was born in Warsaw.curie.md"]:
        expect(page.locator(".claim")).to_contain_text(shown)
    page.locator(".claim .link").click()
    assert page.locator(".prompt").text_content() == f"{EXAMPLES}Q: {BORN}\nA:"
    expect(page.locator(".prompt .input")).to_have_text(f"Q: {BORN}\nA:")
    expect(page.locator(".prompt .input")).to_be_in_viewport()


def test_claims_that_share_a_span_or_have_none_are_all_reached_by_keyboard(visit):
    shared = span("Curie was born in Paris")
    claims = [claim("A", None), claim("B", None, span=shared), claim("C", "partial", span=shared)]
    page = visit(run(claims))
    page.locator("#theme").focus()
    for key, text in [("Tab", "B"), ("ArrowRight", "C"), ("ArrowRight", "A"), ("Home", "B")]:
        page.keyboard.press(key)
        expect(page.locator(".claim-text")).to_have_text(text)
    assert page.locator("mark").all_text_contents() == ["Curie was born in Paris"]


def test_parallel_calls_are_stacked_and_a_later_one_follows(visit):
    page = visit(run(calls=[call("a", "", 0), call("b", "", 1), call("c", "", 2, start=2.5)]))
    a, b, c = (bar.bounding_box() for bar in page.locator(".span").all())
    assert a["x"] == b["x"] and b["y"] >= a["y"] + a["height"]
    assert c["y"] == a["y"] and c["x"] > a["x"] + a["width"]


def test_chat_turns_are_shown_with_their_roles(visit):
    turns = [{"role": "system", "content": "Be brief.\n\n"}, {"role": "user", "content": BORN}]
    page = visit(run(calls=[call(BORN, "Warsaw", prompt=turns)]))
    page.locator("summary").press("Enter")
    expect(page.locator("[data-role]")).to_have_count(2)
    shown = "turns => turns.map(turn => ({role: turn.dataset.role, content: turn.textContent}))"
    assert page.locator("[data-role]").evaluate_all(shown) == turns


@pytest.mark.parametrize(
    ("visits", "taken"),
    [
        ({"a": 1}, ["(start)>a", "a>"]),
        ({"a": 1, "b": 1}, ["(start)>a", "a>b", "b>"]),
        ({"a": 2, "b": 2}, ["(start)>a", "a>b", "b>a", "b>"]),
    ],
)
def test_only_the_path_taken_is_drawn_bold(visit, visits, taken):
    outline = [
        Outline(name="a", kind="generate", next=["", "b"]),
        Outline(name="b", kind="generate", next=["a", ""]),
    ]
    edges = visit(run(outline=outline, visits=visits)).locator(".edge.taken")
    assert edges.evaluate_all("edges => edges.map(edge => edge.dataset.edge)") == taken


def test_model_text_stays_text(visit):
    text = "</script><!--<script><b>{{ 7*7 }}</b> $data ${1} &amp; [bold] \u2028"
    said = claim(text, "unverified", span=[0, len(text)], question=text, answer=text, note=text)
    outline = [Outline(name=text, kind=text, next=[""])]
    calls = [call(text, text)]
    page = visit(run([said], text, text, query=text, calls=calls, outline=outline, problems=[text]))
    page.locator("summary").click()
    for place in ["h1", "mark", ".claim-text", ".reply", ".notice p", ".node .name"]:
        assert page.locator(place).text_content() == text
    assert page.locator("b").count() == 0


def test_the_page_is_forbidden_to_load_anything(browser):
    page = browser.new_page()
    page.set_content(viewer.html(run()))
    assert page.evaluate("fetch('data:,x').then(() => 'loaded', () => 'refused')") == "refused"
    page.close()


def test_a_failed_run_opens_with_what_it_had(visit):
    failed = run(result=None, error="No reply.", calls=[call(BORN, None, error="Timed out.")])
    page = visit(failed)
    expect(page.locator(".notice")).to_have_text("This run failedNo reply.")
    expect(page.locator("summary")).to_contain_text("failedTimed out.")
    page = visit(failed.model_copy(update={"draft": DRAFT, "calls": []}))
    expect(page.locator(".draft")).to_have_text(DRAFT)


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


def test_the_run_behind_an_answer_opens_and_closes_by_keyboard(visit):
    page = visit(report())
    page.get_by_role("button", name="Open run").press("Enter")
    expect(page.locator("dialog .claim")).to_contain_text(BORN)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Open run")).to_be_focused()


@pytest.mark.parametrize("shown", [run(query="Long" * 60), report()], ids=["run", "eval"])
def test_a_phone_needs_no_sideways_scrolling(visit, shown):
    page = visit(shown)
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_theme_follows_the_system_and_can_be_switched(visit):
    page = visit(run())
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.locator("#theme").click()
    assert page.evaluate(background) == light


def test_a_run_and_an_eval_work_side_by_side_in_a_notebook(visit):
    cells = [viewer.show(each, height=300)._repr_html_() for each in (run(), report())]
    frames = visit("<meta charset=utf-8>" + "".join(cells)).locator("iframe")
    expect(frames.first.content_frame.locator(".claim")).to_contain_text(BORN)
    expect(frames.last.content_frame.locator("h1")).to_have_text("people.jsonl")


def test_examples_that_prompts_share_are_stored_once():
    page = viewer.html(run(calls=[call(f"Question {n}?", "A", n) for n in range(50)]))
    assert page.count("Example 7?") == 1


def test_an_eval_of_spans_shows_its_scores_and_the_sentences_that_it_got_wrong(visit):
    page = visit(viewer.open_saved(Path(__file__).with_name("fixtures") / "eval-2.json"))

    expect(page.get_by_role("columnheader", name="balanced accuracy")).to_be_visible()
    expect(page.get_by_text("Flagged, but clean: Marie Curie discovered radium")).to_be_visible()
    page.get_by_role("button", name="Open run").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Marie Curie was born in Paris.")
