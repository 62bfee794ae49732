"""Each private part of a dependency that is used, for want of a public one, is still there."""

import asyncio
from pkgutil import resolve_name
from types import SimpleNamespace

import openpyxl
import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableConfig
from langchain_ollama import ChatOllama, OllamaLLM
from langchain_openai import OpenAI
from langgraph.graph import START, MessagesState, StateGraph

from covegraph.agents.streamed import sent_ids
from covegraph.models.backends.langchain import internals
from covegraph.rows.workbook import cells_of
from covegraph.runs import batch_ray
from tests.clients import KEY, anthropic, gemini
from tests.hosted import Hosted

NOWHERE = SimpleNamespace(url="http://127.0.0.1:9")  # never contacted


def test_a_sheet_lists_only_the_cells_that_it_has():
    sheet = openpyxl.Workbook().active
    sheet["B900"] = "far"

    assert {place: cell.value for place, cell in cells_of(sheet).items()} == {(900, 2): "far"}


def test_ray_has_the_switches_that_keep_it_off_the_network():
    pytest.importorskip("ray", reason="needs the ray extra")

    assert callable(resolve_name(batch_ray.API_SERVER))
    assert isinstance(resolve_name(batch_ray.CLUSTER_SWITCH), bool)


def test_langgraph_tells_which_messages_it_has_streamed():
    known = []

    def reply(state: MessagesState, config: RunnableConfig):
        message = FakeListChatModel(responses=["Hello"]).invoke("Hi", config)
        known.extend(message.id in sent_ids(each) for each in config["callbacks"].handlers)

    graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile()
    list(graph.stream({"messages": []}, stream_mode="messages"))

    assert any(known)


def test_a_langchain_model_declares_its_settings():
    assert internals.declared_settings(FakeListChatModel(responses=["A"])) == {"responses": ["A"]}


@pytest.mark.parametrize("make", [anthropic, gemini])
def test_a_hosted_models_address_is_found(make):
    assert internals.address(make(NOWHERE)).startswith(NOWHERE.url)


def test_an_address_that_only_the_client_knows_is_found(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", NOWHERE.url)
    monkeypatch.setenv("OLLAMA_HOST", NOWHERE.url)

    for model in OpenAI(api_key=KEY), ChatOllama(model="m"):
        assert internals.address(model).startswith(NOWHERE.url)


@pytest.mark.parametrize("kind", [ChatOllama, OllamaLLM])
def test_ollamas_client_takes_other_routes_and_settings(kind):
    reply = {"done": True, "response": "A", "message": {"role": "assistant", "content": "A"}}
    with Hosted(lambda _: reply) as server:
        model = kind(model="m", base_url=server.url)
        asked = internals.ollama_request(model)("POST", "/api/show", json={"model": "m"})
        asyncio.run(internals.ollama_adding(model, {"truncate": False}).ainvoke("Hi"))

    assert asked.json() == reply
    assert server.log[-1].body["truncate"] is False
