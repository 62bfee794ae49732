"""Verified streaming from a graph, the middleware and the node."""

import asyncio
import threading
from collections import Counter
from importlib.metadata import version
from itertools import accumulate

import pytest
from hypothesis import given, settings
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, ToolMessage
from langchain_core.outputs import ChatGenerationChunk
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

import covegraph
from covegraph.agents import ChatCove, CoveMiddleware, VerifierOutage, verify_node
from covegraph.errors import ModelError
from tests.drafts import CORRECTED, REFUTED, TRUE, UNKNOWN, cut_drafts
from tests.hosts import AgentModel, Checker, calling, invoke, stream
from tests.prompts import step_of
from tests.scripted import LIST_CORRECTED, LIST_QUERY, PROSE_QUERY, Scripted
from tests.standin import StandIn
from tests.waiting import until, wait_for

DRAFT = f"{REFUTED} {TRUE} She was born in Paris."
ANSWER = f"{CORRECTED} {TRUE} She was born in Warsaw."
ASK = {"messages": [("user", PROSE_QUERY)]}
both_forms = pytest.mark.parametrize("form", ["sync", "async"])


def joined(events):
    return "".join(message.text for message, _ in events if isinstance(message, AIMessage))


def consume(form, runnable, inputs, on_text, **options):
    """Streams messages, and tells `on_text` of each piece as it comes."""

    async def collect():
        async for message, _ in runnable.astream(inputs, stream_mode="messages", **options):
            on_text(message.text)

    if form == "async":
        return asyncio.run(collect())
    for message, _ in runnable.stream(inputs, stream_mode="messages", **options):
        on_text(message.text)


def holding_the_end(pieces):
    """A server that does not finish its draft until the reader has had a piece."""

    async def hold(call, events_left):
        if events_left == 3:
            await until(lambda: pieces)

    return StandIn(Checker(drafts={PROSE_QUERY: DRAFT}).respond, before_event=hold)


class Writer(Scripted):
    """Writes its draft in the given pieces."""

    def __init__(self, pieces):
        super().__init__(draft="".join(pieces))
        self.pieces = pieces

    async def complete(self, request):
        for text in accumulate(self.pieces if request.on_text else []):
            request.on_text(text)
            await asyncio.sleep(0)
        return await super().complete(request)


@both_forms
@pytest.mark.parametrize("name", ["tgi:{}", "openai:{}", "ChatOpenAI"])
def test_a_graph_releases_a_corrected_sentence_while_the_draft_is_being_written(form, name):
    pieces = []
    with holding_the_end(pieces) as server:
        model = name.format(server.url)
        if name == "ChatOpenAI":
            openai = pytest.importorskip("langchain_openai")
            model = openai.ChatOpenAI(model="tgi", base_url=f"{server.url}/v1", api_key="none")
        consume(form, covegraph.load(model=model), {"query": PROSE_QUERY}, pieces.append)
    assert pieces[0].startswith(CORRECTED) and pieces[1:]
    assert "".join(pieces) == ANSWER


@settings(max_examples=25)
@given(cut_drafts())
@pytest.mark.parametrize("graph", ["gated", "factored"])
def test_a_streamed_run_gives_the_unstreamed_result_for_the_same_calls(graph, pieces):
    whole, live = Writer(pieces), Writer(pieces)
    expected = covegraph.load(graph, model=whole).invoke({"query": PROSE_QUERY})
    compiled = covegraph.load(graph, model=live)

    events = stream("sync", compiled, {"query": PROSE_QUERY}, stream_mode=["messages", "values"])

    assert joined(event for mode, event in events if mode == "messages") == expected["answer"]
    assert events[-1][1]["claims"] == expected["claims"]
    assert set(live.prompts) == set(whole.prompts)
    assert Counter(live.asked("claims", "sentence")) == Counter(whole.asked("claims", "sentence"))


def test_sentences_wait_for_a_slower_one_before_them():
    pieces, later_done = [], threading.Event()

    class Slow(Scripted):
        async def complete(self, request):
            if "Where was" in request.prompt.input and step_of(request.prompt.text()) == "recall":
                await until(later_done.is_set)
                await asyncio.sleep(0.05)
                assert pieces == []
            elif "radium" in request.prompt.input and step_of(request.prompt.text()) == "judge":
                later_done.set()
            return await super().complete(request)

    inputs = {"query": PROSE_QUERY, "draft": DRAFT}
    consume("async", covegraph.load(model=Slow()), inputs, pieces.append)
    assert "".join(pieces) == ANSWER


@pytest.mark.parametrize(
    ("graph", "query", "settings"),
    [("gated", LIST_QUERY, {}), ("joint", PROSE_QUERY, {}), ("until_stable", PROSE_QUERY, {})],
)
def test_a_graph_that_cannot_stream_sends_its_answer_at_the_end(graph, query, settings):
    compiled = covegraph.load(graph, model=Scripted(), settings=settings)

    events = stream("sync", compiled, {"query": query}, stream_mode="messages")

    assert [message.text for message, _ in events] == [compiled.invoke({"query": query})["answer"]]
    assert query != LIST_QUERY or joined(events) == LIST_CORRECTED


def test_nothing_goes_out_ahead_of_a_review():
    graph = covegraph.load(
        model=Scripted(), settings={"review": True}, checkpointer=InMemorySaver()
    )
    thread = {"configurable": {"thread_id": "1"}}

    assert list(graph.stream({"draft": DRAFT}, thread, stream_mode="messages")) == []
    assert graph.get_state(thread).interrupts


@pytest.mark.parametrize("fault", ["500", "cut-off", "malformed", "429"])
@pytest.mark.parametrize("options", [{}, {"chat_template": False}])
def test_a_draft_that_breaks_off_is_asked_for_again_and_nothing_is_doubled(fault, options):
    faults = [None] * ("chat_template" in options) + [fault]
    with StandIn(Scripted(draft=DRAFT).respond, faults=faults, gpu=True, **options) as server:
        graph = covegraph.load(model=f"tgi:{server.url}")
        events = stream("async", graph, {"query": PROSE_QUERY}, stream_mode="messages")
    assert joined(events) == ANSWER
    assert [call.fault for call in server.log if call.fault] == [fault]


def test_a_reader_who_leaves_ends_the_draft_and_its_checks():
    async def respond(prompt):
        if "radium" in prompt.rpartition("\n\n")[2] and step_of(prompt) == "claims":
            await asyncio.Event().wait()
        return Scripted(draft=f"{DRAFT} {DRAFT}").respond(prompt)

    async def never_end(call, events_left):
        if events_left == 3:
            await asyncio.Event().wait()

    async def read_one(graph):
        events = graph.astream({"query": PROSE_QUERY}, stream_mode="messages")
        await anext(events)
        await until(lambda: server.in_flight >= 2)
        await events.aclose()
        await until(lambda: server.in_flight == 0)

    with StandIn(respond, before_event=never_end) as server:
        asyncio.run(read_one(covegraph.load(model=f"tgi:{server.url}")))


@both_forms
def test_the_middleware_releases_a_sentence_while_the_agent_is_writing(form):
    pieces = []
    with holding_the_end(pieces) as server:
        agent = create_agent(ChatCove(f"tgi:{server.url}"), middleware=[CoveMiddleware()])
        consume(form, agent, ASK, pieces.append)
    assert pieces[0].startswith(CORRECTED)
    assert "".join(pieces) == ANSWER


class Paced(BaseChatModel):
    """Writes each turn word by word, and waits at a `None` until `pieces` has text."""

    turns: list
    pieces: object
    _llm_type = "paced"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, *_, **__):
        raise NotImplementedError

    def _stream(self, *_, **__):
        for part in self.turns.pop(0):
            if part is None:
                wait_for(lambda: any(self.pieces), 20)
            elif isinstance(part, Exception):
                raise part
            else:
                yield ChatGenerationChunk(
                    message=AIMessageChunk(part) if isinstance(part, str) else part
                )


def paced_events(turns, middleware, tools=(), ask=ASK, **options):
    pieces, events = [], []
    agent = create_agent(Paced(turns=turns, pieces=pieces), tools, middleware=middleware, **options)
    for mode, event in agent.stream(ask, stream_mode=["messages", "values"]):
        if mode == "messages":
            events.append(event[0])
            pieces.append(event[0].text)
        else:
            state = event
    return events, state["messages"]


def test_the_chunks_are_the_final_message_with_its_id_and_report():
    events, (_, reply) = paced_events([[f"{REFUTED} {TRUE}", None]], [CoveMiddleware(Checker())])

    whole = events[0] + events[1:]
    assert (whole.text, whole.id) == (reply.text, reply.id)
    assert whole.response_metadata["cove"] == reply.response_metadata["cove"]


def test_a_tool_call_after_released_text_arrives_with_the_rest_checked():
    def look_up(name: str) -> str:
        """Looks a person up."""
        return TRUE

    call = {"name": "look_up", "args": '{"name": "Curie"}', "id": "1", "index": 0}
    first = [f"{REFUTED} {REFUTED}", None, AIMessageChunk("", tool_call_chunks=[call])]

    events, messages = paced_events([first, [TRUE]], [CoveMiddleware(Checker())], [look_up])

    assert messages[1].text == f"{CORRECTED} {CORRECTED}"
    assert [call["name"] for event in events[:-2] for call in event.tool_calls] == ["look_up"]
    assert "Paris" not in "".join(event.text for event in events)


def test_a_retry_that_says_something_else_is_a_new_message():
    turns = [[f"{TRUE} {TRUE}", None, ConnectionError()], [REFUTED]]
    retry = ModelRetryMiddleware(initial_delay=0)

    events, (_, reply) = paced_events(turns, [CoveMiddleware(Checker()), retry])

    assert (events[0].text, events[-1].text, reply.text) == (TRUE, CORRECTED, CORRECTED)
    assert events[0].id != events[-1].id


def test_after_an_outage_the_unchecked_rest_is_not_sent():
    class Failing(Checker):
        async def complete(self, request):
            if "Oz" in request.prompt.input:
                raise ModelError("down")
            return await super().complete(request)

    pieces = []
    model = Paced(turns=[[f"{TRUE} {UNKNOWN} {TRUE}", None]], pieces=pieces)
    agent = create_agent(model, middleware=[CoveMiddleware(Failing())])
    with pytest.raises(VerifierOutage):
        consume("sync", agent, ASK, pieces.append)
    assert pieces == [TRUE]


SEARCH = [
    calling("search", query="Marie Curie born Paris"),
    ToolMessage("Was Marie Curie born Paris? No results.", tool_call_id="call-1"),
]
SITUATIONS = {
    "memory": ({}, None, []),
    "a prompt that the reply may turn out to be about": ({}, "Dr. Smith sailed to Oz.", []),
    "a follow-up": ({}, None, [("ai", "A chemist."), ("user", "Tell me more about her.")]),
    "an echoed argument": ({}, None, SEARCH),
    **{
        str(policy): (policy, f"{CORRECTED} {TRUE} It has 2 parts.", [])
        for policy in [
            {},
            {"on_unsupported": "drop"},
            {"on_refuted": "annotate"},
            {"on_refuted": "refuse"},
        ]
    },
}


@settings(max_examples=8)
@given(cut_drafts())
@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_middleware_streams_what_it_would_have_sent_whole(situation, pieces):
    options, prompt, earlier = SITUATIONS[situation]
    ask = {"messages": [*ASK["messages"], *earlier]}
    middleware = [CoveMiddleware(Checker(), **options)]
    whole = AgentModel("".join(pieces), verifies=False)
    expected = create_agent(whole, middleware=middleware, system_prompt=prompt).invoke(ask)

    events, _ = paced_events([pieces], middleware, ask=ask, system_prompt=prompt)

    assert "".join(event.text for event in events) == expected["messages"][-1].text


@both_forms
def test_a_node_that_drafts_and_verifies_streams_one_checked_message(form):
    verify = verify_node(Checker())

    def answer(state):
        draft = AgentModel(DRAFT).invoke(state["messages"], {"tags": ["nostream"]})
        return verify.invoke({"messages": [*state["messages"], draft]})

    host = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile()

    events = stream(form, host, ASK, stream_mode="messages")

    assert joined(events) == ANSWER == invoke(form, host, ASK)["messages"][-1].text
    assert len({message.id for message, _ in events}) == 1


@both_forms
def test_after_a_draft_that_was_shown_the_checked_text_is_a_second_message(form):
    nodes = [("draft", lambda _: {"messages": [AIMessage(DRAFT, id="m")]})]
    builder = StateGraph(MessagesState).add_sequence([*nodes, ("verify", verify_node(Checker()))])
    host = builder.add_edge(START, "draft").compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}

    draft, *checked = stream(form, host, ASK, thread, stream_mode="messages")

    assert (draft[0].text, joined(checked)) == (DRAFT, ANSWER)
    assert {message.id for message, _ in checked} == {"m-checked"}
    assert [(m.id, m.text) for m in host.get_state(thread).values["messages"][1:]] == [
        ("m", ANSWER)
    ]


@pytest.mark.skipif(version("langgraph") >= "1.4", reason="LangGraph 1.4 drops this stream")
@pytest.mark.filterwarnings("ignore:.*is deprecated")
def test_langchains_stream_of_content_blocks_has_only_the_checked_text():
    agent = create_agent(AgentModel(DRAFT), middleware=[CoveMiddleware(Checker())])

    run = agent.stream_events(ASK, version="v3")

    assert ["".join(message.text) for message in run.messages] == [ANSWER]
