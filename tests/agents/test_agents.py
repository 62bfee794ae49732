"""The node, the tool, the review, and graphs as Runnables and sub-graphs."""

import json
import operator
import subprocess
import sys
from typing import Annotated, TypedDict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

import covegraph
from covegraph.agents import verify_node, verify_tool
from covegraph.agents.content import with_text
from covegraph.errors import InputError
from covegraph.spec.locate import builtin_graphs
from tests.hosts import RESOLVED, AgentModel, Checker, calling, invoke, stream
from tests.scripted import LIST, LIST_QUERY, PROSE, PROSE_CORRECTED, PROSE_QUERY

THREAD = {"configurable": {"thread_id": "one"}}
BORN = "Marie Curie was born in Paris."
both_forms = pytest.mark.parametrize("form", ["sync", "async"])


def verified(reply, checker=None, history=(("user", PROSE_QUERY),), **options):
    reply = AIMessage(reply)
    node = verify_node(checker or Checker(), **options)
    return node.invoke({"messages": [*history, reply]})["messages"][0]


def host(state, node, **options):
    return StateGraph(state).add_node("cove", node).add_edge(START, "cove").compile(**options)


@both_forms
def test_the_node_replaces_the_last_answer_and_writes_nothing_else(form):
    class State(MessagesState):
        claims: Annotated[list, operator.add]

    messages = [("user", PROSE_QUERY), AIMessage(PROSE, id="m1")]

    state = invoke(form, host(State, verify_node(Checker())), {"messages": messages, "claims": [1]})

    assert state.keys() == {"messages", "claims"}
    assert state["claims"] == [1]
    assert [(m.id, m.content) for m in state["messages"][1:]] == [("m1", PROSE_CORRECTED)]


@pytest.mark.parametrize(
    "message", [calling("search"), AIMessage('{"born": "Paris"}'), AIMessage(""), ("user", BORN)]
)
def test_the_node_leaves_what_is_no_answer(message):
    assert verify_node(Checker()).invoke({"messages": [message]}) == {"messages": []}


def test_a_follow_up_is_resolved_from_the_conversation():
    checker = Checker()
    history = [("user", "Who found radium?"), ("ai", "Marie Curie."), ("user", "Born where?")]

    reply = verified("She was born in Paris.", checker, history)

    [transcript] = checker.asked("standalone", "query")
    assert "User: Who found radium?\nAssistant: Marie Curie.\nUser: Born where?" in transcript
    assert "Marie Curie" in checker.asked("claims", "context")[0]
    assert reply.content == "She was born in Warsaw."
    assert reply.response_metadata["cove"]["usage"]["calls"] == len(checker.prompts)


@pytest.mark.parametrize(
    ("choice", "content"),
    [
        ("correct", "Marie Curie was born in Warsaw."),
        ("annotate", f'{BORN}\n\nNote: a check disagrees.\n- "{BORN}" ({RESOLVED} Warsaw)'),
        ("refuse", "I can't give a reliable answer to that."),
    ],
)
def test_the_app_chooses_what_a_refutation_does(choice, content):
    assert verified(BORN, on_refuted=choice).content == content
    assert verified(PROSE_CORRECTED, on_refuted=choice).content == PROSE_CORRECTED


@pytest.mark.parametrize(
    ("text", "sure", "is_verified"),
    [
        (PROSE_CORRECTED, 0.95, True),
        (PROSE, 0.05, False),
        (f"{PROSE_CORRECTED} Do read her letters!", 0.95, False),
        ("Hello! How can I help?", 0.95, False),
        ("```python\nborn = 'Paris'\n```\n", 0.95, False),
        ("\N{THUMBS UP SIGN}", 0.95, False),
    ],
)
def test_what_is_not_refuted_stays_but_is_not_called_verified(text, sure, is_verified):
    reply = verified(text, Checker(sure=sure))

    report = reply.response_metadata["cove"]
    assert (reply.content, report["action"], report["verified"]) == (text, "kept", is_verified)


def test_only_the_block_that_was_wrong_changes():
    cited = {"annotations": [{"type": "citation", "url": "https://example.org"}]}
    blocks = [
        {"type": "reasoning", "reasoning": "Let me think.", "signature": "abc"},
        {"type": "text", "text": f"{BORN} ", "id": "t1", **cited},
        {"type": "image", "url": "https://example.org/curie.png"},
        {"type": "text", "text": "She discovered radium in 1898.", **cited},
    ]

    mended = {"type": "text", "text": "Marie Curie was born in Warsaw. ", "id": "t1"}
    assert verified(blocks).content == [blocks[0], mended, *blocks[2:]]


@given(st.lists(st.text("ab .", min_size=1), min_size=1, max_size=4), st.text("abc ."))
def test_blocks_read_as_the_new_text_wherever_they_were_cut(parts, text):
    message = AIMessage([{"type": "text", "text": part} for part in parts])

    assert AIMessage(with_text(message, text)).text == text


@pytest.mark.parametrize(
    "content",
    [
        "Paris",
        json.dumps({"people": [{"name": "Marie Curie", "born_in": "Paris"}]}, indent=4),
        f"```\n{BORN}\n```",
        [{"type": "text", "text": BORN}],
    ],
)
def test_a_tool_result_of_any_form_is_evidence(content):
    history = [calling("find", name="Marie Curie"), ToolMessage(content, tool_call_id="call-1")]

    reply = verified(BORN, history=history)

    [citation] = reply.response_metadata["cove"]["claims"][0]["citations"]
    assert citation["source"] == "tool:find"


@both_forms
def test_the_tool_gives_verdicts_to_the_model_and_claims_to_the_app(form):
    call = calling("verify_facts", text=PROSE).tool_calls[0]

    message = invoke(form, verify_tool(Checker()), call)

    assert [line.partition(":")[0] for line in message.text.split("\n")[:2]] == [
        "Refuted",
        "Confirmed",
    ]
    assert message.text.endswith(f"Revised text: {PROSE_CORRECTED}")
    assert message.artifact["cove"]["claims"][0]["correction"] == "Warsaw"


@both_forms
def test_a_mounted_graph_keeps_its_state_and_its_calls_to_itself(form):
    class State(TypedDict, total=False):
        query: str
        answer: str
        passages: Annotated[list, operator.add]

    graph = covegraph.load(model=Checker(), verifier=AgentModel())
    app = host(State, graph, checkpointer=InMemorySaver())
    inputs = {"query": PROSE_QUERY, "passages": ["mine"]}

    assert stream(form, app, inputs, THREAD, stream_mode="messages", subgraphs=True) == []
    assert app.get_state(THREAD).values == inputs | {"answer": PROSE_CORRECTED}


@pytest.mark.parametrize("name", builtin_graphs())
def test_every_graph_finishes_in_a_pipe(name):
    inputs = {"query": LIST_QUERY, "draft": LIST, "evidence": [{"source": "notes", "text": BORN}]}
    graph = covegraph.load(name, model=Checker())

    assert (RunnableLambda(lambda _: inputs) | graph).invoke(None) == graph.invoke(inputs)


@both_forms
def test_a_long_loop_finishes_in_a_pipe_and_a_batch(form, tmp_path):
    (tmp_path / "graph.yaml").write_text(
        "nodes:\n  again: {kind: set, value: draft, next: {to: again, at_most: 40}}\n"
        "output: {answer: again}"
    )
    graph = covegraph.load(tmp_path, task="qa", model=Checker())

    assert invoke(form, graph | operator.itemgetter("answer"), {"draft": "a"}) == "a"
    assert [r["answer"] for r in graph.batch([{"draft": "a"}, {"draft": "b"}])] == ["a", "b"]


@pytest.fixture
def reviewed():
    return covegraph.load(model=Checker(), settings={"review": True}, checkpointer=InMemorySaver())


@pytest.mark.parametrize(
    ("form", "decision", "answer"),
    [
        ("sync", "keep", PROSE),
        ("async", None, PROSE_CORRECTED),
        ("sync", {"value": "Lublin"}, PROSE.replace("Paris", "Lublin")),
        ("async", "drop", "Marie Curie discovered radium in 1898."),
    ],
)
def test_a_person_decides_on_the_doubtful_claims(reviewed, form, decision, answer):
    [waiting] = invoke(form, reviewed, {"query": PROSE_QUERY}, THREAD)["__interrupt__"]

    assert [(c["value"], c["answer"]) for c in waiting.value["claims"]] == [("Paris", "Warsaw")]
    assert invoke(form, reviewed, Command(resume=[decision]), THREAD)["answer"] == answer


def test_an_unusable_decision_is_asked_for_again(reviewed):
    reviewed.invoke({"query": PROSE_QUERY}, THREAD)

    for decisions in "keep", ["yes"], ["keep", "keep"]:
        [waiting] = reviewed.invoke(Command(resume=decisions), THREAD)["__interrupt__"]
        assert waiting.value["message"].startswith("That does not decide the 1 claim")
    assert reviewed.invoke(Command(resume=["keep"]), THREAD)["answer"] == PROSE


def test_nobody_is_asked_when_all_is_confirmed(reviewed):
    assert reviewed.invoke({"draft": PROSE_CORRECTED}, THREAD)["answer"] == PROSE_CORRECTED


def test_a_review_needs_a_checkpointer():
    with pytest.raises(InputError, match="needs a checkpointer"):
        covegraph.load(model=Checker(), settings={"review": True}).invoke({"draft": PROSE})


QUIET = """
import logging, os, signal, sys, threading, warnings
import langchain_core.globals as chain, langgraph.graph, langchain_core.tools

def settings():
    root = logging.getLogger()
    return (
        dict(os.environ), root.level, root.handlers[:], warnings.filters[:], sys.excepthook,
        sys.getrecursionlimit(), signal.getsignal(signal.SIGINT), threading.active_count(),
        chain.get_llm_cache(), chain.get_debug(),
    )

sys.modules["langchain"] = None  # as without the extra
before, events = settings(), []
watched = ("socket.connect", "socket.getaddrinfo", "subprocess.Popen", "os.fork")
sys.addaudithook(lambda event, _: event in watched and events.append(event))

import covegraph.agents
covegraph.load(), covegraph.agents.verify_node(), covegraph.agents.verify_tool()

assert settings() == before and not events, events
assert not {"torch", "transformers", "xllamacpp"} & set(sys.modules)
try:
    from covegraph.agents import CoveMiddleware
except ImportError as error:
    print(error)
"""


def test_importing_and_loading_are_quiet_and_need_no_extra():
    done = subprocess.run([sys.executable, "-c", QUIET], capture_output=True, text=True)

    assert done.stderr == ""
    assert done.stdout == "CoveMiddleware needs an extra: pip install '.[agents]'\n"
