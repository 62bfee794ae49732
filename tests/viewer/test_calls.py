"""The graph, the timeline and the calls on a run's page, and the links from claims to calls."""

import pytest
from playwright.sync_api import expect

import covegraph
from covegraph import viewer
from covegraph.errors import ModelError
from covegraph.runs.recorder import Recorder
from covegraph.runs.trace import Outline
from tests import scripted
from tests.pages import (
    BORN,
    DRAFT,
    EXAMPLES,
    WON,
    button,
    call,
    finished,
    recorded,
    run,
    texts,
)
from tests.paths import FIXTURES

pytest_plugins = ["tests.chromium"]


class Failing(scripted.Scripted):
    async def complete(self, request):
        if scripted.BIRTHPLACE in request.prompt.input:
            raise ModelError("The server went away.")
        return await super().complete(request)


def node(page, path):
    return page.locator(f'.node[data-node="{path}"]')


def calls_of(trace, made):
    return [call for call in trace.calls if call.id in made["calls"]]


@pytest.mark.parametrize("graph", ["gated", "factored", "factor_revise", "vote", "until_stable"])
def test_each_answer_names_only_the_calls_that_gave_it(graph):
    trace = recorded(graph, query=scripted.LIST_QUERY)
    findings = [each for claim in trace.result["claims"] for each in claim["findings"]]
    answers = [each for each in findings if each["kind"] == "answer" and each["text"]]

    assert len(answers) >= 3
    for answer in answers:
        calls = calls_of(trace, answer)
        assert {call.reply for call in calls} == {answer["text"]}
        assert all(answer["question"] in call.prompt[call.prefix_chars :] for call in calls)


@pytest.mark.parametrize(("graph", "name"), [("joint", "answers"), ("two_step", "answer")])
def test_a_call_that_answers_every_question_belongs_to_every_claim(graph, name):
    reply = "\n".join(
        f"Where was the painter {n} born? Florence" for n in scripted.LIST.split(", ")
    )
    trace = recorded(graph, scripted.Scripted(joint_open=reply), query=scripted.LIST_QUERY)
    named = [calls_of(trace, claim["findings"][0]) for claim in trace.result["claims"]]
    assert [[call.node.split(".")[-1] for call in calls] for calls in named] == [[name]] * 3


def test_ids_are_the_same_whether_or_not_a_run_is_recorded_or_streamed():
    draft = "Marie Curie was born in Paris. She taught in Lyon. She lived in Sceaux."
    graph = covegraph.load(model=scripted.Scripted())
    plain = finished(graph.ainvoke({"query": scripted.PROSE_QUERY, "draft": draft}))
    assert recorded(draft=draft).result["claims"] == plain["claims"]
    streamed = Recorder(graph, {"query": scripted.PROSE_QUERY}).run(lambda chunk: None)
    assert finished(streamed).result == recorded().result


def test_claims_with_the_same_question_each_lead_to_their_own_calls(visit):
    draft = "Marie Curie was born in Paris. Marie Curie was born in Warsaw."
    page = visit(recorded(draft=draft))
    for branch, (tone, judged) in enumerate([("inconsistent", "False"), ("consistent", "True")]):
        page.locator(f".draft mark.{tone}").click()
        names = page.locator(".claim .link").evaluate_all("all => all.map(link => link.title)")
        assert len(names) > 2 and all(name.endswith(f"[{branch}]") for name in names)
        page.locator(".of-judgement .link").click()
        expect(page.locator("details:has(summary:focus) .reply")).to_have_text(judged)


def test_a_run_saved_without_ids_shows_its_findings_and_links_to_no_call(visit):
    page = visit(viewer.open_saved(FIXTURES / "run-1.json"))
    expect(page.locator(".claim")).to_contain_text("Where was Raphael born?")
    expect(page.locator(".cited")).to_contain_text("Raphael was born in Urbino.")
    assert (page.locator(".claim .link").count(), page.locator(".calls details").count()) == (0, 5)
    node(page, "checked.checks").click()
    expect(page.locator(".node-panel")).to_contain_text("saved without its YAML")


def test_a_claim_leads_to_its_call_and_back_returns_to_the_claim(visit):
    page = visit(run())
    page.locator("mark.consistent").click()
    for go_back in page.go_back, button(page, "Back to the claim").click:
        page.locator(".claim .link").click()
        assert texts(page, ".prompt") == [f"{EXAMPLES}Q: {WON}\nA:"]
        assert texts(page, ".prompt .input") == [f"Q: {WON}\nA:"]
        expect(page.locator(".prompt .input")).to_be_in_viewport()
        go_back()
        expect(page.locator(".claim .link")).to_be_focused()
        expect(page.get_by_text("Curie won two", exact=True)).to_be_in_viewport()


def test_a_real_run_shows_its_fan_out_its_blind_calls_and_every_exact_prompt(visit):
    model = scripted.Scripted()
    page = visit(recorded("factored", model, query=scripted.LIST_QUERY))
    expect(page.locator(".node.blind.taken .count")).to_have_text("3 branches")
    assert page.locator(".edge:not(.taken)").count() == 0
    assert page.locator(".span.blind").count() == 3
    page.locator(".calls details").evaluate_all("rows => rows.forEach(row => row.open = true)")
    expect(page.locator(".prompt")).to_have_count(len(model.prompts))
    assert sorted(texts(page, ".prompt")) == sorted(model.prompts)


def test_calls_show_a_preview_and_can_be_filtered(visit):
    other = call("Who?", None, 2, node="draft", blind=False, error="Timed out.")
    page = visit(run(calls=[call(BORN, "Warsaw"), call(WON, "Two", 1), other]))

    def shown():
        return texts(page, ".calls details:not([hidden]) .replying")

    assert texts(page, ".calls .asking") == [f"Q: {BORN}", f"Q: {WON}", "Q: Who?"]
    page.get_by_label("Search calls").fill("nobel")
    assert shown() == ["Two"]
    page.get_by_label("Search calls").clear()
    button(page, "Problems").click()
    assert shown() == ["Timed out."]
    button(page, "All").first.click()
    page.get_by_label("Node", exact=True).select_option("draft")
    assert shown() == ["Timed out."]
    page.locator(".claim .link").click()  # to a call that the filter had hidden
    expect(page.locator(".reply")).to_be_in_viewport()


def test_only_a_reply_that_lost_something_is_marked_cut_off(visit):
    replies = [("Yes", 1), ("It was in", 64)]
    calls = [call(text, text, finish="length", completion_tokens=n) for text, n in replies]
    assert texts(visit(run(calls=calls)), "summary:has(.cut-off) .replying") == ["It was in"]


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


def test_a_failed_run_opens_with_what_it_had(visit):
    failed = run(result=None, error="No reply.", calls=[call(BORN, None, error="Timed out.")])
    page = visit(failed)
    expect(page.locator(".notice")).to_have_text("This run failedNo reply.")
    expect(page.locator("summary")).to_contain_text("Timed out.")
    page = visit(failed.model_copy(update={"draft": DRAFT, "calls": []}))
    expect(page.locator(".draft")).to_have_text(DRAFT)


def test_a_failed_node_is_drawn_as_one_and_its_claim_leads_to_the_lost_call(visit):
    page = visit(recorded(model=Failing()))
    failed, good = (node(page, f"checked.{name}") for name in ("answered", "stated"))
    stroke = "node => getComputedStyle(node.firstChild).stroke"

    assert texts(failed, ".count") == ["✕ failed"] and texts(good, ".count") == [""]
    assert failed.evaluate(stroke) != good.evaluate(stroke)
    page.locator(".of-failure .link").first.click()
    expect(page.locator(".reply")).to_have_text("The server went away.")


def test_the_default_graph_fits_a_laptop_with_calls_and_time_on_each_node(visit):
    page = visit(recorded())
    button(page, "Graph").click()
    drawing = page.locator(".drawing svg")

    expect(drawing).to_be_in_viewport(ratio=0.99)
    assert drawing.bounding_box()["width"] > 0.8 * int(drawing.get_attribute("width"))
    assert texts(node(page, "checked.stated"), ".figures")[0].startswith("2 calls · ")
    assert texts(node(page, "reviewed"), ".figures") == ["did not run"]


def test_a_chosen_node_shows_its_yaml_its_template_and_its_calls(visit):
    page = visit(recorded())
    node(page, "checked.answered").press("Enter")
    written, template = texts(page, ".sources pre")

    assert "kind: answer" in written and "{{ question }}" in template
    assert sorted(texts(page, ".node-calls .replying")) == ["1898", "Warsaw"]
    page.locator(".node-calls button", has_text="Warsaw").click()
    expect(page.locator(".reply")).to_have_text("Warsaw")


def test_a_password_in_a_nodes_address_is_not_saved(tmp_path):
    (path := tmp_path / "mine.yaml").write_text(
        "extends: baseline\nnodes:\n  unused: {kind: generate, template: draft.j2, when: 'false',"
        " model: 'tgi:http://me:sesame@localhost:1?key=sesame'}\n"
    )
    trace = recorded(path)
    assert "tgi:http://localhost:1" in trace.sources["unused"]
    assert "sesame" not in trace.model_dump_json()
