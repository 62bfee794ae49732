"""LangChain models, with their real clients, against the stand-in."""

import asyncio
import pickle

import pytest
from huggingface_hub import constants
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import FakeListChatModel, FakeListLLM
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_huggingface import ChatHuggingFace, HuggingFaceEndpoint
from langchain_openai import ChatOpenAI, OpenAI
from langgraph.graph import START, MessagesState, StateGraph

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models import Prompt, Request, connect
from covegraph.models.loop import run_sync
from tests.asking import ask, ask_all, never, numbered
from tests.standin import Rejected, StandIn
from tests.waiting import until


@pytest.fixture(autouse=True)
def _ambient(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_ambient")
    monkeypatch.setenv("HUGGINGFACEHUB_API_TOKEN", "hf_ambient")


def chat_openai(server, key="sk-mine", **fields):
    return ChatOpenAI(model="m", base_url=f"{server.url}/v1", api_key=key, max_retries=0, **fields)


def endpoint(server, **fields):
    return HuggingFaceEndpoint(endpoint_url=server.url, **fields)


MAKERS = [chat_openai, endpoint, lambda server: ChatHuggingFace(llm=endpoint(server))]


@pytest.mark.parametrize("make", MAKERS)
def test_calls_are_greedy_concurrent_and_have_logprobs_on_any_loop(make):
    async def together(prompt):
        await until(lambda: server.peak_in_flight >= 8)
        return "New York"

    with StandIn(together) as server:
        model = make(server)
        ask_all(model, numbered(8))
        reply = ask(model, max_tokens=1, logprobs=True)
    assert (reply.text, reply.finish, len(reply.tokens[0].top)) == ("New", "length", 5)
    assert not any(call.sampled or "ambient" in str(call.headers) for call in server.log)


@pytest.mark.parametrize("make", MAKERS)
def test_cancelling_closes_the_request(make):
    async def scenario(model):
        call = asyncio.create_task(model.complete(Request(Prompt("q"))))
        await until(lambda: server.in_flight)
        call.cancel()
        await until(lambda: server.log[0].cancelled)

    with StandIn(never) as server:
        asyncio.run(scenario(connect(make(server))))


def test_a_new_endpoint_is_never_taken_for_one_that_is_gone(monkeypatch):
    monkeypatch.setattr(
        "covegraph.models.backends.langchain.adapters.id", lambda _: 1, raising=False
    )  # ids recur
    with StandIn(lambda _: "first") as first, StandIn(lambda _: "second") as second:
        replies = [ask(endpoint(server)).text for server in (first, second)]
    assert replies == ["first", "second"]


@pytest.mark.parametrize("make", MAKERS)
def test_faults_are_retried(make):
    with StandIn(faults=["429", "drop", "502", "cut-off"]) as server:
        assert ask(make(server)).text == " Paris"


@pytest.mark.parametrize(
    "fields",
    [
        {"huggingfacehub_api_token": "mine"},
        {"server_kwargs": {"headers": {"Authorization": "Bearer mine"}}},
    ],
)
def test_an_endpoint_gets_the_key_that_it_was_given(fields):
    with StandIn(key="mine") as server:
        assert ask(endpoint(server, **fields)).text == " Paris"


def test_a_wrong_key_stops_the_run():
    with StandIn(key="right") as server, pytest.raises(ModelSetupError, match="key"):
        ask(chat_openai(server))


def test_the_host_can_go_on_using_its_model_unchanged():
    async def scenario(model):
        await model.ainvoke("host")
        await connect(model).complete(Request(Prompt("inner")))
        await model.ainvoke("host")

    with StandIn() as server:
        asyncio.run(scenario(chat_openai(server, temperature=0.9)))
    assert [call.body["temperature"] for call in server.log] == [0.9, 0, 0.9]


def test_a_rejected_setting_is_not_sent_again_and_tools_never_are():
    def fussy(prompt):
        if "temperature" in server.log[-1].body:
            raise Rejected("'temperature' does not support 0 with this model.", 400, "invalid")
        return "Rome"

    with StandIn(fussy) as server:
        model = connect(chat_openai(server).bind_tools([{"name": "f", "parameters": {}}]))
        assert [run_sync(model.complete(r)).text for r in numbered(2)] == ["Rome", "Rome"]
    assert server.prompts == ["q0", "q0", "q1"]
    assert "tools" not in server.log[-1].body


def test_a_plain_llm_gets_raw_text_and_is_cut_at_the_stop():
    assert ask(FakeListLLM(responses=["Rome\nQ: more"]), stop=("\n",)).text == "Rome"
    with StandIn(lambda _: "Rome\nQ: more") as server:
        reply = ask(OpenAI(base_url=f"{server.url}/v1", api_key="k", top_p=0.9), stop=("\n",))
    assert (reply.text, reply.chat, server.log[0].body["temperature"]) == ("Rome", False, 0)


def test_a_plain_llm_is_stopped_even_where_a_step_prefers_chat():
    request = Request(Prompt("q", chat=True), stop=("\n",))
    [reply] = ask_all(FakeListLLM(responses=["Rome\nQ: more"]), [request])
    assert (reply.text, reply.chat) == ("Rome", False)


def test_reasoning_blocks_are_left_out():
    thought, answer = {"type": "reasoning", "reasoning": "Paris?"}, {"type": "text", "text": "Rome"}
    cut_off = AIMessage([thought], response_metadata={"stop_reason": "max_tokens"})
    model = GenericFakeChatModel(messages=iter([cut_off, AIMessage([thought, answer]), cut_off]))
    model = connect(model)
    assert ask(model).text == "Rome"
    with pytest.raises(ModelError, match="thinking"):
        ask(model)


def test_an_adapted_model_can_be_pickled():
    assert ask(pickle.loads(pickle.dumps(connect(FakeListChatModel(responses=["a"]))))).text == "a"


def test_inner_calls_reach_neither_the_hosts_stream_nor_its_callbacks():
    class Spy(BaseCallbackHandler):
        def on_chat_model_start(self, *args, **kwargs):
            seen.append(args)

    model, seen = connect(FakeListChatModel(responses=["inner"], callbacks=[Spy()])), []

    async def asynchronous(state):
        assert (await model.complete(Request(Prompt("q")))).text == "inner"

    def blocking(state):
        run_sync(asynchronous(state))

    host = StateGraph(MessagesState).add_sequence([asynchronous, blocking])
    host = host.add_edge(START, "asynchronous").compile()

    async def stream():
        events = host.astream({"messages": []}, {"callbacks": [Spy()]}, stream_mode="messages")
        return [event async for event in events]

    assert asyncio.run(stream()) == seen == []


def test_hf_names_a_hosted_model_and_uses_the_hugging_face_token(monkeypatch):
    from huggingface_hub.inference._providers import CONVERSATIONAL_AUTO_ROUTER as router

    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    with StandIn(key="hf_ambient", faults=["429"]) as server:
        monkeypatch.setattr(router, "_prepare_base_url", lambda key: server.url)
        replies = [ask("hf:owner/llama", q, logprobs=True) for q in "ab"]
    assert [(reply.text, len(reply.tokens)) for reply in replies] == [(" Paris", 1)] * 2
    assert (server.log[-1].body["model"], server.log[-1].sampled) == ("owner/llama", False)
