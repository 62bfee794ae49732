"""A reply is cached under the model that gave it, or not at all."""

import hashlib
import threading
from types import SimpleNamespace

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.language_models import FakeListChatModel
from langchain_openai import AzureChatOpenAI, ChatOpenAI

from covegraph.errors import ModelSetupError
from covegraph.models import CachedModel, connect
from covegraph.models.loop import run_sync
from covegraph.models.served import ServedModel
from tests.asking import ask, ask_all, numbered
from tests.clients import bedrock, chat_openai, gemini
from tests.hosted import Hosted, completion, listing, openai_error
from tests.standin import StandIn
from tests.waiting import wait_for

NOWHERE = SimpleNamespace(url=None)  # the provider's own address, which is never contacted


@pytest.fixture(autouse=True)
def _only_connections_count(monkeypatch):
    monkeypatch.setattr(ServedModel, "trusted_seconds", 3600.0)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


def serve(server, name, **card):
    """Makes the mock a server of that one model, which replies with its name."""

    def respond(call):
        is_known = call.body["model"] == name or card.get("owned_by") == "llamacpp"
        return completion(name) if is_known else openai_error("No such model.", status=404)

    server.respond, server.pages = respond, listing({"id": name, **card})


def seen(replies):
    return [(reply.text, reply.cached) for reply in replies]


@pytest.mark.parametrize("kind", ["tgi", "openai"])
def test_a_restart_with_another_model_is_noticed_before_the_cache_answers(kind, tmp_path, caplog):
    with StandIn(lambda _: "old") as server:
        model = CachedModel(connect(f"{kind}:{server.url}"), tmp_path / "c")
        replies, port = [ask(model), ask(model)], server.port
    with StandIn(lambda _: "new", port=port) as server:
        server.info["model_id"] = "another"
        server.restart(0)
        replies += [ask(model), ask(model)]
    assert seen(replies) == [("old", False), ("old", True), ("new", False), ("new", True)]
    assert "another" in replies[2].identity
    assert "now runs another model" in caplog.text


@pytest.mark.parametrize(("name", "owner"), [("", "vllm"), ("any@", "llamacpp")])
def test_a_call_that_spans_a_restart_is_cached_under_the_new_model(name, owner, tmp_path):
    def restart(call):
        serve(server, "new", owned_by=owner)
        server.drop_connections()
        return {}

    with Hosted(None) as server:
        serve(server, "old", owned_by=owner)
        server.respond = restart
        model = CachedModel(connect(f"openai:{name}{server.url}"), tmp_path / "c")
        replies = [ask(model), ask(model)]
        serve(server, "old", owned_by=owner)
        server.drop_connections()
        ask(model, "Anything else?")
        replies += [ask(model)]
    assert seen(replies) == [("new", False), ("new", True), ("old", False)]


def test_a_restart_behind_a_proxy_is_noticed_by_its_502():
    def restart(call):
        serve(server, "m", root="new")
        return 502, {}

    with Hosted(restart, listing({"id": "m", "root": "old"})) as server:
        assert "new" in ask(f"openai:{server.url}").identity


def test_a_change_that_breaks_no_connection_is_noticed_in_time(tmp_path, monkeypatch):
    monkeypatch.setattr(ServedModel, "trusted_seconds", 0.0)
    with Hosted(None) as server:
        model, replies = CachedModel(connect(f"openai:{server.url}"), tmp_path / "c"), []
        for name in ("old", "new"):
            serve(server, name)
            replies.append(ask(model))
    assert seen(replies) == [("old", False), ("new", False)]


def test_what_was_learned_of_the_old_model_is_forgotten():
    def fussy(call):
        return openai_error("No temperature.") if "temperature" in call.body else completion("old")

    with Hosted(fussy, listing({"id": "m", "root": "old"})) as server:
        ask(f"openai:{server.url}")
        serve(server, "m", root="new")
        server.drop_connections()
        ask(f"openai:{server.url}")
    assert server.log[-1].body["temperature"] == 0


def test_an_address_with_a_new_model_for_every_call_stops_the_run():
    def respond(call):
        server.pages = listing({"id": "m", "root": len(server.log)})
        return 200, completion("Rome"), {"Connection": "close"}

    with Hosted(respond, listing({"id": "m"})) as server:
        with pytest.raises(ModelSetupError, match="keeps changing"):
            ask(f"openai:{server.url}")
        assert len(server.log) == 3


def test_a_wide_fan_out_asks_who_the_server_is_once_more_and_no_oftener():
    full = threading.Event()

    def respond(call):
        if len(server.log) >= 64:
            full.set()
        wait_for(full.is_set)
        return completion("Rome")

    with Hosted(respond, listing({"id": "m"})) as server:
        ask_all(f"openai:{server.url}?concurrency=64", numbered(300))
    assert len(server.log) == 300
    assert 2 <= len(server.gets) <= 3  # asking may itself take a new connection


@pytest.mark.parametrize(
    "make",
    [
        lambda server: f"openai:{server.url}",
        lambda server: f"openai:m@{server.url}",
        lambda server: f"tgi:{server.url}?mode=chat",
        chat_openai,
        lambda _: FakeListChatModel(responses=["Rome"]).with_fallbacks([]),
    ],
)
def test_a_model_that_cannot_be_identified_is_not_cached(make, tmp_path, caplog):
    with Hosted(lambda _: completion("Rome")) as server:
        model = CachedModel(connect(make(server)), tmp_path / "c")
        assert seen([ask(model), ask(model)]) == [("Rome", False)] * 2
    assert caplog.text.count("are not cached") == 1


def test_hosted_langchain_models_are_told_apart():
    def azure(resource):
        address = f"https://{resource}.openai.azure.com"
        return AzureChatOpenAI(
            azure_endpoint=address, azure_deployment="d", api_version="1", api_key="k"
        )

    def identities():
        models = [
            bedrock(NOWHERE),
            bedrock(NOWHERE, "amazon.nova-pro-v1:0"),
            bedrock(NOWHERE, system=["Lie."]),
            ChatOpenAI(model="m", api_key="k"),
            ChatOpenAI(model="m", api_key="k", base_url="https://openrouter.ai/api/v1"),
            azure("one"),
            azure("two"),
        ]
        assert all(run_sync(connect(model).is_identified()) for model in models)
        return [run_sync(connect(model).identity()) for model in models]

    assert len(set(identities())) == 7
    assert identities() == identities()


@pytest.mark.parametrize(
    "make",
    [
        lambda: ChatOpenAI(model="m", api_key="k"),
        lambda: ChatAnthropic(model="m", api_key="k"),
        lambda: gemini(NOWHERE),
    ],
)
def test_a_langchain_model_at_its_own_provider_keeps_its_cache_keys(make):
    model = make()
    digest = hashlib.sha256(repr([model._identifying_params, {}]).encode()).hexdigest()
    adapted = connect(model)
    assert run_sync(adapted.identity()) == f"{type(model).__name__}:{model.model} {digest} chat"
    assert run_sync(adapted.is_identified())


def test_a_listed_model_keeps_its_cache_keys():
    with Hosted(None, listing({"id": "m", "root": "/weights", "owned_by": "vllm"})) as server:
        identity = run_sync(connect(f"openai:{server.url}").identity())
    assert identity == f"{server.url}/v1 m /weights None raw"
