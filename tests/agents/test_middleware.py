import asyncio

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from pydantic import BaseModel

from covegraph.agents import ChatCove, CoveMiddleware, VerifierOutage, verify_tool
from covegraph.errors import InputError
from tests.hosts import USAGE, AgentModel, Checker, calling, invoke, stream
from tests.prompts import step_of
from tests.scripted import PROSE, PROSE_CORRECTED, PROSE_QUERY
from tests.standin import Rejected, StandIn

ASK = {"messages": [("user", PROSE_QUERY)]}
THREAD = {"configurable": {"thread_id": "one"}}
both_forms = pytest.mark.parametrize("form", ["sync", "async"])


@tool
def birthplace(person: str) -> str:
    """Look up where a person was born."""
    return "Paris"


class Birth(BaseModel):
    place: str


def last(result):
    return result["messages"][-1]


@both_forms
def test_the_answer_is_corrected_and_keeps_its_id_usage_and_metadata(form):
    draft = AIMessage(PROSE, id="m1", usage_metadata=USAGE, response_metadata={"model_name": "x"})
    agent = create_agent(AgentModel(draft), middleware=[CoveMiddleware(Checker())])

    reply = last(invoke(form, agent, ASK))

    assert (reply.content, reply.id, reply.usage_metadata) == (PROSE_CORRECTED, "m1", USAGE)
    report = reply.response_metadata["cove"]
    assert [claim["verdict"] for claim in report["claims"]] == ["inconsistent", "consistent"]
    assert (report["action"], report["verified"], report["draft"]) == ("corrected", False, PROSE)
    assert reply.response_metadata["model_name"] == "x"


@both_forms
@pytest.mark.parametrize("subgraphs", [False, True])
def test_the_whole_message_stream_is_the_verified_answer(form, subgraphs):
    model = AgentModel(PROSE)  # verifies too, so its inner replies could leak
    agent = create_agent(model, middleware=[CoveMiddleware()])
    turns = [("user", "Who discovered radium?"), ("ai", "Marie Curie."), ("user", "Who was she?")]

    events = stream(
        form, agent, {"messages": turns}, stream_mode=["messages", "custom"], subgraphs=subgraphs
    )

    assert "".join(e[-1][0].text for e in events if e[-2] == "messages") == PROSE_CORRECTED
    progress = [e[-1] for e in events if e[-2] == "custom"]
    assert progress[0] == {"cove": "start"}
    assert {"cove": "step", "node": "passages"} in progress
    assert progress[-1] == {"cove": "done", "action": "corrected"}
    assert "Paris" not in str(progress)
    assert model.checker.asked("recall")


def test_without_the_middleware_the_same_model_streams_its_draft():
    events = stream("sync", create_agent(AgentModel(PROSE)), ASK, stream_mode="messages")

    assert "Paris. " in [message.content for message, _ in events]


def test_astream_events_carries_no_tokens_of_the_draft_or_the_check():
    agent = create_agent(AgentModel(PROSE), middleware=[CoveMiddleware()])

    async def events():
        return [event async for event in agent.astream_events(ASK, version="v2")]

    of_models = [e for e in asyncio.run(events()) if e["event"].startswith("on_chat_model")]

    assert "Paris" not in "".join(
        str(e["data"].get("chunk", AIMessage("")).text) for e in of_models
    )
    assert {event["name"] for event in of_models if "nostream" not in event["tags"]} <= {"cove"}


@both_forms
def test_a_providers_chat_model_drafts_and_verifies_over_http(form):
    openai = pytest.importorskip("langchain_openai")
    with StandIn(Checker().respond) as server:
        model = openai.ChatOpenAI(model="tgi", base_url=f"{server.url}/v1", api_key="none")
        agent = create_agent(model, middleware=[CoveMiddleware()])

        events = stream(form, agent, ASK, stream_mode="messages")

    assert "".join(message.text for message, _ in events) == PROSE_CORRECTED


def test_a_model_that_inner_middleware_swaps_in_is_hidden_too():
    @wrap_model_call
    def swap(request, handler):
        return handler(request.override(model=AgentModel(PROSE)))

    agent = create_agent(AgentModel(), middleware=[CoveMiddleware(Checker()), swap])

    events = stream("sync", agent, ASK, stream_mode="messages")

    assert "".join(message.text for message, _ in events) == PROSE_CORRECTED


@both_forms
def test_a_fact_that_was_looked_up_is_not_doubted_and_memory_backs_no_other(form):
    model = AgentModel(calling("birthplace", person="Marie Curie"), PROSE)
    agent = create_agent(model, [birthplace], middleware=[CoveMiddleware(Checker())])

    _, call, _, reply = invoke(form, agent, ASK)["messages"]

    assert "cove" not in call.response_metadata
    assert reply.content.startswith(f"{PROSE}\n\nNote: the sources do not support this.")
    looked_up, remembered = reply.response_metadata["cove"]["claims"]
    assert [source["source"] for source in looked_up["citations"]] == ["tool:birthplace"]
    assert (remembered["reason"], remembered["citations"]) == ("unsupported", [])


def test_the_verifying_tool_does_not_turn_the_agents_text_into_evidence():
    checker = Checker()
    model = AgentModel(calling("verify_facts", text=PROSE), PROSE)
    agent = create_agent(model, [verify_tool(checker)], middleware=[CoveMiddleware(checker)])

    claims = last(agent.invoke(ASK)).response_metadata["cove"]["claims"]

    assert [claim["citations"] for claim in claims] == [[], []]


@pytest.mark.parametrize(
    ("strategy", "reply"),
    [(ToolStrategy, calling("Birth", place="Paris")), (ProviderStrategy, '{"place": "Paris"}')],
)
def test_structured_output_passes_through(strategy, reply):
    checker = Checker()
    agent = create_agent(
        AgentModel(reply), response_format=strategy(Birth), middleware=[CoveMiddleware(checker)]
    )

    assert agent.invoke(ASK)["structured_response"] == Birth(place="Paris")
    assert checker.prompts == []


@pytest.fixture
def failing():
    """A verifier that plans, and then fails inside the fan-out."""

    def respond(prompt):
        if step_of(prompt) == "recall":
            raise Rejected("no")
        return Checker().respond(prompt)

    with StandIn(respond) as server:
        yield f"tgi:{server.url}"


@both_forms
def test_an_outage_is_an_error_by_default(form, failing):
    agent = create_agent(AgentModel(PROSE), middleware=[CoveMiddleware(failing)])

    with pytest.raises(VerifierOutage, match="could not be verified"):
        invoke(form, agent, ASK)


@pytest.mark.parametrize(
    ("choice", "content"),
    [
        ("annotate", f"{PROSE}\n\nNote: this answer could not be checked."),
        ("refuse", "I can't give a reliable answer to that."),
    ],
)
def test_the_app_chooses_what_an_outage_does(choice, content):
    with StandIn(key="another") as server:
        middleware = CoveMiddleware(f"tgi:{server.url}", on_outage=choice)
        reply = last(create_agent(AgentModel(PROSE), middleware=[middleware]).invoke(ASK))

    report = reply.response_metadata["cove"]
    assert reply.content == content
    assert (report["verified"], report["status"]) == (False, "incomplete")
    assert report["error"]


def test_each_turn_of_a_thread_has_its_own_claims_on_a_sync_only_checkpointer():
    model = AgentModel(PROSE, "She discovered radium in 1898.")
    with SqliteSaver.from_conn_string(":memory:") as saver:
        agent = create_agent(model, middleware=[CoveMiddleware(Checker())], checkpointer=saver)
        agent.invoke(ASK, THREAD)
        state = agent.invoke({"messages": [("user", "And radium?")]}, THREAD)

    assert list(state) == ["messages"]
    reports = [m.response_metadata["cove"] for m in state["messages"][1::2]]
    assert [[c["value"] for c in r["claims"]] for r in reports] == [["Paris", "1898"], ["1898"]]


@both_forms
def test_a_review_is_applied_to_the_draft_that_was_reviewed(form):
    model = AgentModel(PROSE, "Marie Curie was born in Rome.")  # asked again on resuming
    middleware = CoveMiddleware(Checker(), settings={"review": True})
    agent = create_agent(model, middleware=[middleware], checkpointer=InMemorySaver())

    waiting = invoke(form, agent, ASK, THREAD)
    reply = last(invoke(form, agent, Command(resume=["keep"]), THREAD))

    assert [c["value"] for c in waiting["__interrupt__"][0].value["claims"]] == ["Paris"]
    assert len(waiting["messages"]) == 1
    assert reply.content == PROSE


def test_an_agent_runs_on_a_covegraph_model_and_is_verified_with_its_logprobs():
    checker = Checker(sure=0.05)  # too unsure to refute, which samples would not show
    agent = create_agent(ChatCove(checker), middleware=[CoveMiddleware()])

    reply = last(agent.invoke(ASK))

    assert reply.content == PROSE
    assert reply.response_metadata["cove"]["claims"][0]["verdict"] == "unverified"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on_refuted": "corect"}, "Did you mean 'correct'"),
        ({"on_outage": "pass"}, "Choose from: annotate, error, refuse"),
        ({"on_unsupported": "mark"}, "Choose from: annotate, drop, keep, refuse"),
        ({"system_prompt": "Be brief."}, "Choose from: auto, evidence, ignore"),
        ({"setings": {}}, "Did you mean 'settings'"),
        ({"settings": {"treshold": 1}}, "Did you mean 'threshold'"),
    ],
)
def test_a_mistake_shows_when_the_middleware_is_made(options, message):
    with pytest.raises(InputError, match=message):
        CoveMiddleware(**options)
