"""What the TGI client does that only a stand-in can show."""

import asyncio

import pytest

import covegraph
from covegraph.errors import ModelSetupError
from covegraph.models import CachedModel, connect
from tests.asking import ask
from tests.scripted import PROSE_CORRECTED, PROSE_QUERY, Scripted
from tests.standin import StandIn


@pytest.mark.parametrize("graph", ["factored", "gated"])
def test_a_base_model_drafts_prose_from_examples(graph):
    with StandIn(Scripted().respond, chat_template=False) as server:
        compiled = covegraph.load(graph, model=f"tgi:{server.url}")
        for _ in range(2):
            trace = asyncio.run(covegraph.record(compiled, {"query": PROSE_QUERY}))
    assert trace.result["answer"] == PROSE_CORRECTED
    assert trace.calls[0].prompt.count("\nAnswer: ") >= 3
    assert trace.calls[0].prompt.endswith(f"\n\n{PROSE_QUERY}\nAnswer:")
    assert sum("chat" in call.path for call in server.log) == 1


def test_a_base_model_cannot_be_made_to_chat():
    with (
        StandIn(chat_template=False) as server,
        pytest.raises(ModelSetupError, match="no chat template"),
    ):
        ask(f"tgi:{server.url}?mode=chat")


@pytest.mark.parametrize("mode", ["raw", "chat"])
def test_adapters_share_no_cached_reply(mode, tmp_path):
    adapters = {"law": lambda _: "Objection", "med": lambda _: "Aspirin"}
    with StandIn(lambda _: "Hello", adapters=adapters) as server:
        names = [
            f"tgi:{a}{server.url}?mode={mode}" for a in ("law@", "med@", "", "stand-in/llama@")
        ]
        replies = [ask(CachedModel(connect(name), tmp_path / "replies")) for name in names]
    assert [reply.text for reply in replies] == ["Objection", "Aspirin", "Hello", "Hello"]
    assert [reply.cached for reply in replies] == [False, False, False, True]


@pytest.mark.parametrize("mode", ["raw", "chat"])
def test_the_llamacpp_back_end_samples_only_when_asked(mode):
    with StandIn(llamacpp=True) as server:
        for temperature in 0, 0.7:
            ask(f"tgi:{server.url}?mode={mode}", temperature=temperature, stop=("\n",))
    assert [call.sampled for call in server.log] == [False, True]


def test_a_server_that_names_no_revision_is_not_cached(tmp_path):
    with StandIn() as server:
        server.info["model_sha"] = None
        model = CachedModel(connect(f"tgi:{server.url}"), tmp_path / "replies")
        assert [ask(model).cached, ask(model).cached] == [False, False]
