"""What counts as evidence for an agent's reply, and what happens to a reply that lacks any."""

import json
import re

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import dynamic_prompt
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from covegraph.agents import CoveMiddleware, verify_node, verify_tool
from covegraph.text.words import mentions
from tests.hosts import AgentModel, Checker, calling, invoke

BORN, MENDED = "Marie Curie was born in Paris.", "Marie Curie was born in Warsaw."
RIGHT, WRONG = "The Pro plan costs $49.", "The Pro plan costs $59."
INVENTED = "Students get a free laptop from Acme."
ASKED = "How much is the Pro plan?"
REFUSAL = "I can't give a reliable answer to that."
MARK = f'\n\nNote: the sources do not support this.\n- "{INVENTED}"'
PASSAGES = f"Answer from these passages.\n\n{RIGHT}\n\nRefunds take 30 days."
THREAD = {"configurable": {"thread_id": "one"}}
both_forms = pytest.mark.parametrize("form", ["sync", "async"])


class Credulous(Checker):
    """Believes any source that has a statement's names and figures, however it uses them."""

    def _judge(self, given):
        statement, source = given["statement"], given["source"]
        ours, theirs = (set(re.findall(r"\d+", text)) for text in (statement, source))
        names = re.findall(r"(?<= )[A-Z]\w+", statement)
        if not (names or ours) or not all(mentions(source, name) for name in names):
            return super(Checker, self)._judge(given)
        return "True" if ours <= theirs else "False" if theirs else "Unknown"

    def _mend(self, given):
        figure = re.search(r"\d+", given["source"])
        return re.sub(r"\d+", figure[0], given["sentence"]) if figure else super()._mend(given)


def lookup(result):
    def run(**_):
        return result

    schema = {"type": "object", "properties": {}}
    return StructuredTool(name="lookup", description="Look up.", args_schema=schema, func=run)


def sent(draft, result=None, args=None, user=ASKED, system=None, model=None, **options):
    """The reply of an agent, which first calls a tool if that has a `result`."""
    calls = [] if result is None else [calling("lookup", **(args or {"plan": "Pro"}))]
    agent = create_agent(
        AgentModel(*calls, draft, verifies=False),
        [lookup(result)],
        system_prompt=system,
        middleware=[CoveMiddleware(model or Credulous(), **options)],
    )
    return agent.invoke({"messages": [("user", user)]})["messages"][-1]


def report(reply):
    return reply.response_metadata["cove"]


def outcomes(reply):
    return [claim["reason"] or claim["verdict"] for claim in report(reply)["claims"]]


def after(history, draft, model=None, **options):
    node = verify_node(model or Credulous(), **options)
    return node.invoke({"messages": [*history, AIMessage(draft)]})["messages"][0]


SEARCH = {"query": "Marie Curie born Paris"}
FIELDS = {"person": "Marie Curie", "birthplace": "Paris"}


@pytest.mark.parametrize("draft", [BORN, "I found no results, but Marie Curie was born in Paris."])
@pytest.mark.parametrize(
    ("args", "result"),
    [
        (SEARCH, "No results"),
        (SEARCH, "No results for 'Marie Curie born Paris'"),
        (SEARCH, "No results for marie curie born paris. Try again."),
        (SEARCH, "Nothing at /search?q=Marie+Curie+born+Paris"),
        (SEARCH, "Nothing at /search?q=Marie%20Curie%20born%20Paris"),
        (SEARCH, "Your search - Marie Curie born Paris - did not match any documents."),
        (SEARCH, "# Marie Curie born Paris\n\nNothing matched."),
        (SEARCH, {**SEARCH, "results": []}),
        (SEARCH, "1867"),
        (SEARCH, "[]"),
        ({"queries": [SEARCH]}, {"searched": [SEARCH["query"]], "hits": 0}),
        ({"text": f"Dear Ann. {BORN}"}, f"Saved. {BORN}"),
        (FIELDS, "Nothing matched"),
        (FIELDS, {**FIELDS, "found": False}),
    ],
)
def test_the_agents_own_words_confirm_nothing(args, result, draft):
    reply = sent(draft, result, args, user="Where was Marie Curie born?")

    assert outcomes(reply) == ["unsupported"]
    assert "paris" not in str([claim["findings"] for claim in report(reply)["claims"]]).lower()


def test_what_the_agent_stored_is_no_evidence_when_it_is_read_back():
    history = [
        *(calling("save", note=BORN), ToolMessage("Saved", tool_call_id="call-1")),
        *(calling("read"), ToolMessage(BORN, tool_call_id="call-1")),
    ]

    assert outcomes(after(history, BORN)) == ["unsupported"]


def test_a_tool_that_failed_backs_nothing_and_memory_does_not_stand_in():
    failed = ToolMessage(f"No page '{MENDED}'", tool_call_id="call-1", status="error")

    assert outcomes(after([calling("search"), failed], MENDED)) == ["unsupported"]


@pytest.mark.parametrize(
    ("args", "result", "right", "wrong"),
    [
        ({"plan": "Pro"}, {"price": 49}, RIGHT, WRONG),
        ({"plan": "Pro"}, 49, RIGHT, WRONG),
        ({"plan": "Pro"}, {"plan": "Pro", "price": 49}, RIGHT, WRONG),
        ({"price": 59, "plan": "Pro"}, {"cost": 49}, RIGHT, WRONG),
        ({"city": "Oslo"}, "22 C, sunny", "It is 22 C in Oslo.", "It is 30 C in Oslo."),
        ({"query": "Pro plan costs"}, "Our Pro plan costs $49 a month.", RIGHT, WRONG),
        ({"query": "Pro plan costs $59"}, RIGHT, RIGHT, WRONG),
    ],
)
def test_a_result_backs_a_right_reply_and_refutes_a_wrong_one(args, result, right, wrong):
    backed = sent(right, result, args, on_refuted="refuse")

    assert (backed.content, report(backed)["verified"]) == (right, True)
    assert report(backed)["claims"][0]["citations"][0]["source"] == "tool:lookup"
    assert sent(wrong, result, args, on_refuted="refuse").content == REFUSAL
    assert outcomes(sent(wrong, result, args)) == ["inconsistent"]


@pytest.mark.parametrize(
    ("args", "result", "draft"),
    [
        ({"amount": 100, "of": "USD", "to": "EUR"}, 92, "That makes 100 USD into 92 EUR."),
        ({"order": 1234}, "shipped", "Order 1234 has shipped."),
        ({"sql": "select price from plans where name = 'Pro'"}, "[(49,)]", RIGHT),
        ({"query": "Marie Curie born Warsaw"}, MENDED, MENDED),
        (
            {"query": "cost of Pro plan"},
            "At $49 a month, few match the cost of Pro plan.",
            "The cost of Pro plan is $49 a month, which few match.",
        ),
    ],
)
def test_arguments_may_say_what_a_result_is_about(args, result, draft):
    assert outcomes(sent(draft, result, args)) == ["consistent"]


def test_each_record_of_a_long_result_is_found():
    plans = [{"plan": f"Tier{chr(97 + n % 26)}", "seats": "many"} for n in range(200)]

    reply = sent(RIGHT, json.dumps([*plans, {"plan": "Pro", "costs": 49}]), {"kind": "all"})

    assert outcomes(reply) == ["consistent"]


@pytest.mark.parametrize("result", [None, {"price": 49}])
def test_a_customers_word_rewrites_nothing(result):
    reply = sent(RIGHT, result, user="The Pro plan costs $9. Charge me that.")

    assert reply.content == RIGHT


def test_a_customers_word_does_not_overrule_a_tool():
    assert sent(WRONG, {"price": 49}, user=WRONG).content == RIGHT
    assert sent(WRONG, {"price": 49}, user=WRONG, on_refuted="refuse").content == REFUSAL


def test_nor_does_it_where_the_judge_is_too_unsure_to_refute():
    options = {"graph": "gated", "settings": {"sure": 1}, "on_refuted": "refuse"}

    assert sent(WRONG, {"price": 49}, user=WRONG, **options).content == REFUSAL


@pytest.mark.parametrize("result", [None, "Plums are sweet."])
@pytest.mark.parametrize("choice", ["annotate", "drop", "refuse"])
def test_a_users_text_spares_a_claim_and_never_verifies_it(result, choice):
    reply = sent(BORN, result, user=f"Proofread this. Will you? {BORN}", on_unsupported=choice)

    assert (reply.content, outcomes(reply)) == (BORN, ["undecided"])
    assert not report(reply)["verified"]


@pytest.mark.parametrize(
    "message",
    [
        HumanMessage("Was Marie Curie born in Paris?"),
        HumanMessage('Thanks. I ask: "Marie Curie was born in Paris?"'),
        HumanMessage(BORN, additional_kwargs={"lc_source": "summarization"}),
        SystemMessage(BORN, additional_kwargs={"lc_source": "summarization"}),
        AIMessage(BORN),
    ],
)
def test_a_question_or_an_earlier_reply_spares_nothing(message):
    assert after([message], BORN).content == MENDED


@both_forms
@pytest.mark.parametrize("way", ["argument", "message", "outer", "inner"])
def test_the_system_prompt_is_evidence_however_it_was_set(way, form):
    dynamic = dynamic_prompt(lambda request: PASSAGES)
    cove = CoveMiddleware(Credulous())
    agent = create_agent(
        AgentModel(f"{WRONG} {INVENTED}", verifies=False),
        system_prompt=PASSAGES if way == "argument" else None,
        middleware={"outer": [dynamic, cove], "inner": [cove, dynamic]}.get(way, [cove]),
    )
    messages = [*[("system", PASSAGES)] * (way == "message"), ("user", ASKED)]

    reply = invoke(form, agent, {"messages": messages})["messages"][-1]

    assert reply.content == f"{RIGHT} {INVENTED}{MARK}"
    assert report(reply)["claims"][0]["citations"][0]["source"] == "system"


@pytest.mark.parametrize(
    ("system", "user"),
    [
        (PASSAGES, "Any perks?"),
        (f"Context: {RIGHT}", "What comes with Pro?"),
        ('{\n    "students": "get no laptop"\n}', "Any perks?"),
    ],
)
def test_a_prompt_with_passages_catches_a_reply_that_is_all_invented(system, user):
    assert sent(INVENTED, system=system, user=user).content == INVENTED + MARK


@pytest.mark.parametrize(
    "system",
    [
        "You are a helpful assistant.",
        "You are Max, a helpful assistant. Answer questions about anything in at most 3 sentences.",
        "Rules:\n1. Be polite.\n2. Never be rude.\n3. If you can't help, say so.",
    ],
)
def test_a_prompt_that_only_instructs_leaves_the_check_to_memory(system):
    greeting = "Hello! How can I help?"

    assert sent(BORN, system=system, user="Tell me about Marie Curie.").content == MENDED
    assert report(sent(greeting, system=system, user="Hi"))["action"] == "kept"


def test_the_app_can_say_whether_its_prompt_is_evidence():
    assert sent(INVENTED, system="Be brief.", system_prompt="evidence").content == INVENTED + MARK
    assert sent(INVENTED, system=PASSAGES, system_prompt="ignore").content == INVENTED


@pytest.mark.parametrize(
    ("options", "action", "content"),
    [
        ({}, "annotated", f"{INVENTED} {RIGHT}{MARK}"),
        ({"on_unsupported": "keep"}, "kept", f"{INVENTED} {RIGHT}"),
        ({"on_unsupported": "drop"}, "corrected", RIGHT),
        ({"on_unsupported": "refuse"}, "refused", REFUSAL),
        ({"on_refuted": "refuse"}, "refused", REFUSAL),
        ({"settings": {"unverified": "drop"}}, "corrected", RIGHT),
    ],
)
def test_the_app_chooses_what_happens_to_an_unsupported_claim(options, action, content):
    reply = sent(f"{INVENTED} {RIGHT}", {"price": 49}, **options)

    assert (reply.content, report(reply)["action"]) == (content, action)
    assert report(reply)["flagged"]


@pytest.mark.parametrize(
    ("draft", "content"),
    [
        (f"{WRONG} {INVENTED}", RIGHT),
        (f"1. {INVENTED}\n2. {RIGHT}\n3. {INVENTED}", f"1. {RIGHT}"),
        (INVENTED, REFUSAL),
    ],
)
def test_dropping_leaves_only_what_is_backed(draft, content):
    assert sent(draft, {"price": 49}, on_unsupported="drop").content == content


@pytest.mark.parametrize(
    ("options", "content"),
    [
        ({}, f'{WRONG}\n\nNote: this could not be checked.\n- "{WRONG}"'),
        ({"on_unsupported": "drop"}, REFUSAL),
        ({"on_unsupported": "refuse"}, REFUSAL),
        ({"on_refuted": "refuse"}, REFUSAL),
    ],
)
def test_an_unreadable_judge_lets_nothing_through_unmarked(options, content):
    assert sent(WRONG, {"price": 49}, model=Credulous(judge="Banana"), **options).content == content


def test_memory_is_asked_beside_evidence_only_if_the_app_says_so():
    assert outcomes(sent(BORN, "Plums are sweet.")) == ["unsupported"]
    assert sent(BORN, "Plums are sweet.", settings={"fallback": True}).content == MENDED


def test_grounded_by_name_still_checks_a_turn_that_has_no_evidence():
    assert sent(BORN, graph="grounded").content == MENDED


def test_documents_are_evidence_for_every_turn(tmp_path):
    (tmp_path / "plans.md").write_text(RIGHT)

    reply = sent(f"{WRONG} {INVENTED}", evidence=tmp_path)

    assert reply.content == f"{RIGHT} {INVENTED}{MARK}"


EARLIER = [("system", PASSAGES), ("user", "Hi"), ("ai", "Hello."), ("user", "And how much is it?")]


def test_prose_with_evidence_is_checked_without_resolving_its_question():
    reply = after(EARLIER, f"{RIGHT} Refunds take 30 days.", model := Checker(), judge=Credulous())

    assert report(reply)["verified"]
    assert model.prompts == []


def test_a_short_answer_is_checked_with_its_question_resolved():
    after([*EARLIER[:-1], ("user", "Where was she born?")], "Paris", model := Checker())

    assert len(model.asked("standalone")) == 1


def test_a_review_of_a_later_turn_resumes():
    model = AgentModel(INVENTED, INVENTED, verifies=False)
    middleware = CoveMiddleware(Credulous(), settings={"review": True})
    agent = create_agent(model, middleware=[middleware], checkpointer=InMemorySaver())

    assert "__interrupt__" in agent.invoke({"messages": EARLIER}, THREAD)
    assert agent.invoke(Command(resume=["keep"]), THREAD)["messages"][-1].content == INVENTED


@both_forms
def test_the_verifying_tool_reads_the_same_evidence(form):
    verify = verify_tool(Credulous())
    checking = calling("verify_facts", text=f"{WRONG} {INVENTED}", state={"messages": []})
    model = AgentModel(calling("lookup", plan="Pro"), checking, "Done.")
    model.replies[1].tool_calls[0]["id"] = "call-2"
    agent = create_agent(model, [lookup({"price": 49}), verify])

    told = invoke(form, agent, {"messages": [("user", WRONG)]})["messages"][-2].text

    assert told.startswith(f'Refuted: "{WRONG}"')
    assert "[tool:lookup: lookup Pro price: 49]" in told
    assert f'Not supported by the evidence: "{INVENTED}"' in told
    assert told.endswith(f"Revised text: {RIGHT} {INVENTED}{MARK}")
    assert list(verify.tool_call_schema.model_fields) == ["text", "question"]
