"""A real Ollama with a real small model, by name and through LangChain."""

import asyncio
import os
import shutil
import subprocess
from dataclasses import replace

import pytest
from langchain_ollama import ChatOllama, OllamaLLM

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models import CachedModel, Prompt, Request, connect
from covegraph.models.embedded.weights import locate
from covegraph.models.loop import run_sync
from tests.asking import ask, ask_all, assert_streams, numbered
from tests.hosted import Hosted, completion, listing
from tests.servers import running
from tests.small_model import REPO, capital

CONTEXT = 256
DIGITS = "1234 " * 70  # under 90 tokens at four letters each, and really 350


def real(test):
    absent = pytest.mark.skipif(not shutil.which("ollama"), reason="needs ollama on PATH")
    return pytest.mark.model(absent(test))


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    home = tmp_path_factory.mktemp("ollama")
    env = {
        "HOME": str(home),
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_HOST": "127.0.0.1:0",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
    }
    with running(["ollama", "serve"], home, **env) as url:
        create(url, home, "Tiny", "")
        yield url
    shutil.rmtree(home / "models")


def create(url, folder, name, setting):
    """From the file, since Ollama would try to pull a name that it does not find."""
    gguf = asyncio.run(locate(REPO))
    (folder / "Modelfile").write_text(f"FROM {gguf}\nPARAMETER num_thread 1\n{setting}")
    env = os.environ | {"HOME": str(folder), "OLLAMA_HOST": url}
    subprocess.run(["ollama", "create", name], cwd=folder, env=env, check=True, capture_output=True)


def by_name(url, name="tiny"):
    return connect(f"openai:{name}@{url}", timeout=600)


def chat_ollama(url, name="tiny"):
    return connect(ChatOllama(model=name, base_url=url))


def ollama_llm(url, name="tiny"):
    return connect(OllamaLLM(model=name, base_url=url))


@real
@pytest.mark.parametrize("make", [by_name, chat_ollama])
def test_it_chats_with_logprobs(url, make):
    reply, cut = ask_all(make(url), [capital("France"), replace(capital("Italy"), max_tokens=1)])
    assert "Paris" in reply.text
    assert "".join(token.text for token in reply.tokens) == reply.text
    assert (reply.chat, len(reply.tokens[0].top), reply.prompt_tokens > 50) == (True, 5, True)
    assert (cut.finish, cut.completion_tokens) == ("length", 1)


@real
@pytest.mark.parametrize("make", [by_name, chat_ollama, ollama_llm])
@pytest.mark.parametrize("prompt", [Prompt(DIGITS), Prompt("Hi", examples=((DIGITS, "Yes"),))])
def test_no_part_of_a_prompt_is_dropped(url, make, prompt):
    with pytest.raises(ModelError, match=r"too long.*OLLAMA_CONTEXT_LENGTH"):
        ask_all(make(url, "TINY"), [Request(prompt, max_tokens=16)])


@real
def test_a_reply_ends_where_it_would_push_the_prompt_out(url):
    counting = " ".join(map(str, range(1, 80)))
    reply = ask(f"openai:tiny@{url}?mode=raw&timeout=600", counting, max_tokens=200)
    assert (reply.finish, reply.chat, reply.text[:3]) == ("length", False, " 80")
    assert reply.prompt_tokens + reply.completion_tokens <= CONTEXT + 1


@real
@pytest.mark.parametrize("make", [by_name, chat_ollama])
def test_a_name_that_is_pulled_anew_shares_no_cached_reply(url, make, tmp_path):
    model, cached = CachedModel(make(url, "changing"), tmp_path / "c"), []
    for system in ("Be brief.", "Be kind."):
        create(url, tmp_path, "changing", f"SYSTEM {system}")
        cached += [ask(model, max_tokens=1).cached for _ in "12"]
    assert cached == [False, True, False, True]


@real
def test_a_model_with_no_template_gets_raw_text(url, tmp_path):
    create(url, tmp_path, "base", "TEMPLATE {{ .Prompt }}")
    [reply] = ask_all(by_name(url, "base"), [capital("France", chat=True)])
    assert (reply.text, reply.chat) == (" Paris", False)


@real
@pytest.mark.parametrize("make", [by_name, chat_ollama])
def test_a_model_that_was_never_pulled_stops_the_run(url, make):
    with pytest.raises(ModelSetupError, match="no such route or model"):
        ask(make(url, "absent"))


@real
@pytest.mark.parametrize("make", [by_name, chat_ollama])
def test_it_streams(url, make):
    assert_streams(make(url), Request(Prompt("Count from one to ten."), max_tokens=6))


def mock(respond=None, version="0.24.0"):
    message = {"role": "assistant", "content": "Rome"}
    answer = {"message": message, "done": True, "done_reason": "stop"}
    pages = {
        "/api/tags": {"models": [{"name": "tiny:latest", "digest": "1"}]},
        "/api/version": {"version": version},
    }
    models = listing({"id": "tiny:latest", "owned_by": "library"})
    return Hosted(respond or (lambda _: answer), models | pages)


@pytest.mark.parametrize("make", [by_name, chat_ollama])
def test_calls_wait_in_our_queue_and_not_against_their_timeout_in_ollamas(make):
    with mock() as server:
        model = make(server.url)
        ask_all(model, numbered(8))
    assert model.concurrency == 1
    assert [call.path for call in server.log] == ["/api/show"] + ["/api/chat"] * 8


def test_one_name_at_two_addresses_is_two_models():
    with mock() as first, mock() as second:
        identities = {run_sync(chat_ollama(server.url).identity()) for server in (first, second)}
    assert len(identities) == 2


def test_an_ollama_that_is_too_old_to_refuse_is_warned_of(caplog):
    with mock(version="0.11.4") as server:
        ask_all(by_name(server.url), numbered(2))
    assert caplog.text.count("Ollama 0.11.4 may drop the start") == 1


def test_an_ollama_whose_own_routes_are_hidden_is_warned_of_and_not_cached(caplog):
    with mock(lambda _: completion("Rome")) as server:
        del server.pages["/api/tags"]
        assert ask(by_name(server.url)).text == "Rome"
        assert not run_sync(by_name(server.url).is_identified())
    assert caplog.text.count("may drop the start") == 1
