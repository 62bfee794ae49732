"""What TGI does, and that our client copes. It runs on the stand-in, or on a server that is named:

    pytest tests/test_tgi_conformance.py --tgi http://localhost:8080

Nothing here depends on what the model says.
"""

import asyncio
import json
from contextlib import ExitStack

import httpx2
import pytest

import covegraph
from covegraph.errors import ModelError, ModelSetupError
from covegraph.models import Prompt, Request, connect
from covegraph.spec.locate import builtin_graphs
from tests.asking import assert_streams
from tests.scripted import DRAFTS, LIST_QUERY, PROSE_QUERY, SHORT_QUERY, Scripted
from tests.standin import StandIn

STAND_INS = {
    "stand-in": {},
    "stand-in with no chat template": {"chat_template": False},
    "stand-in on llama.cpp": {"llamacpp": True},
}
NEED_EVIDENCE = ("grounded", "factscore")
STORY = "Once upon a time, in a small village by the sea,"
CHAT = {"messages": [{"role": "user", "content": STORY}], "max_tokens": 3}


def pytest_generate_tests(metafunc):
    servers = metafunc.config.getoption("tgi") or list(STAND_INS)
    metafunc.parametrize("tgi", servers, indirect=True, scope="module")


@pytest.fixture(scope="module")
def tgi(request):
    with ExitStack() as stack:
        url = request.param
        if url in STAND_INS:
            url = stack.enter_context(StandIn(Scripted().respond, **STAND_INS[url])).url
        client = stack.enter_context(httpx2.Client(base_url=url, timeout=600, trust_env=False))
        client.name, client.info = f"tgi:{url}?timeout=600", client.get("/info").json()
        client.chats = client.post("/v1/chat/completions", json=CHAT).is_success
        client.is_llamacpp = client.info["max_best_of"] == 0
        yield client


def generate(tgi, route="/generate", inputs=STORY, **parameters):
    return tgi.post(
        route, json={"inputs": inputs, "parameters": {"max_new_tokens": 3} | parameters}
    )


def events(response):
    lines = [line[5:].strip() for line in response.text.split("\n") if line.startswith("data:")]
    return [line if line == "[DONE]" else json.loads(line) for line in lines]


def ask(model, prompt=STORY, chat=False, **settings):
    request = Request(Prompt(prompt, chat=chat), **{"max_tokens": 8} | settings)
    return asyncio.run(connect(model).complete(request))


def test_a_generation_has_its_tokens_and_counts(tgi):
    response = generate(tgi, details=True)
    details = response.json()["details"]
    said = "".join(token["text"] for token in details["tokens"] if not token["special"])
    assert response.json()["generated_text"] == said
    assert details["generated_tokens"] == len(details["tokens"]) <= 3
    assert int(response.headers["x-prompt-tokens"]) >= len(STORY.split())


@pytest.mark.parametrize(
    "wrong", [{"temperature": 0}, {"top_p": 1.0}, {"stop": list("abcde")}, {"top_n_tokens": 6}]
)
def test_a_bad_setting_is_refused_by_name(tgi, wrong):
    response = generate(tgi, **wrong)
    assert (response.status_code, response.json()["error_type"]) == (422, "validation")
    assert f"`{next(iter(wrong))}`" in response.json()["error"]


def test_a_stream_has_its_text_in_the_last_event(tgi):
    *early, last = events(generate(tgi, "/generate_stream", details=True))
    assert [event["generated_text"] for event in early] == [None] * len(early)
    assert last["generated_text"].startswith("".join(event["token"]["text"] for event in early))
    assert last["details"]["input_length"] >= len(STORY.split())


def test_a_stream_reports_an_error_as_an_event(tgi):
    response = generate(tgi, "/generate_stream", temperature=0)
    assert (response.status_code, events(response)[0]["error_type"]) == (200, "validation")


def test_a_chat_stream_ends_with_done_or_is_refused_for_want_of_a_template(tgi):
    response = tgi.post("/v1/chat/completions", json=CHAT | {"stream": True, "top_logprobs": 6})
    if tgi.chats:
        error, end = events(response)
        assert (error["error"]["http_status_code"], end) == (422, "[DONE]")
    else:
        assert (response.status_code, response.json()["error_type"]) == (422, "template_error")


def test_only_the_llamacpp_back_end_samples_unasked_and_takes_no_stops(tgi):
    seed = generate(tgi, details=True, do_sample=False).json()["details"]["seed"]
    assert (seed is not None) == tgi.is_llamacpp
    assert generate(tgi, stop=["\n"]).is_error == tgi.is_llamacpp
    assert generate(tgi, top_n_tokens=1).is_error == tgi.is_llamacpp


@pytest.mark.parametrize("chat", [False, True])
def test_our_calls_are_greedy(tgi, chat):
    first, *others = (ask(tgi.name, chat=chat) for _ in range(3))
    assert first.text and {reply.text for reply in others} == {first.text}
    assert first.chat == (chat and tgi.chats)


@pytest.mark.parametrize("chat", [False, True])
def test_logprobs_are_the_models_own_or_absent(tgi, chat):
    tokens = ask(tgi.name, chat=chat, logprobs=True).tokens
    assert tokens == () if tgi.is_llamacpp else min(token.logprob for token in tokens) < 0


@pytest.mark.parametrize("chat", [False, True])
def test_a_streamed_reply_is_the_unstreamed_one(tgi, chat):
    assert_streams(tgi.name, Request(Prompt(STORY, chat=chat), max_tokens=8))


def test_a_reply_ends_at_its_stop(tgi):
    whole = ask(tgi.name).text
    stopped = ask(tgi.name, stop=(whole[3:6],))
    assert (stopped.text, stopped.finish) == (whole[: whole.index(whole[3:6])], "stop")


@pytest.mark.parametrize("chat", [False, True])
@pytest.mark.parametrize("hear", [None, print])
def test_a_prompt_that_does_not_fit_is_an_error(tgi, chat, hear):
    with pytest.raises(ModelError, match="the prompt is too long"):
        ask(tgi.name, " word" * (tgi.info["max_input_tokens"] + 1), chat, on_text=hear)


def test_more_calls_than_the_server_takes_are_all_answered(tgi):
    async def flood(count):
        model = connect(f"{tgi.name}&concurrency={count}")
        calls = (model.complete(Request(Prompt(f"{n} {STORY}"), 2)) for n in range(count))
        return await asyncio.gather(*calls)

    replies = asyncio.run(flood(tgi.info["max_concurrent_requests"] + 4))
    asyncio.run(flood(tgi.info["max_concurrent_requests"]))  # the limit is shared, so put it back
    assert all(reply.completion_tokens for reply in replies)


def test_a_mistyped_adapter_stops_the_run(tgi):
    assert generate(tgi, adapter_id="no-such-adapter").is_success
    with pytest.raises(ModelSetupError, match="no adapter 'no-such-adapter'"):
        ask(tgi.name.replace("tgi:", "tgi:no-such-adapter@"))


@pytest.mark.parametrize("query", [PROSE_QUERY, LIST_QUERY, SHORT_QUERY])
@pytest.mark.parametrize("graph", builtin_graphs())
def test_every_graph_answers_every_kind_of_question(tgi, graph, query):
    source = {"source": "notes", "text": "Marie Curie was born in Warsaw."}
    inputs = {"query": query, "evidence": [source] if graph in NEED_EVIDENCE else None}
    inputs["draft"] = DRAFTS[query] if graph == "factscore" else None  # it writes none
    trace = asyncio.run(covegraph.record(covegraph.load(graph, model=tgi.name), inputs))
    assert trace.calls and [call.error for call in trace.calls if call.error] == []
    assert trace.result or "draft" in trace.error or "not complete" in trace.error
