"""What every model promises, shown on the TGI stand-in over real sockets."""

import asyncio
import contextvars
import copy
import os
import pickle
import signal
import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covegraph.errors import InputError, ModelError, ModelSetupError
from covegraph.models import Prompt, Reply, Request, Token, connect, traffic
from covegraph.models.loop import background_loop, run_sync
from covegraph.models.replies import trim
from tests.asking import ask, ask_all, assert_streams, never, numbered
from tests.hosted import Hosted, completion, openai_error
from tests.processes import LOOPBACK_ONLY, python
from tests.standin import FAULTS, Rejected, StandIn
from tests.waiting import until

EVERY_ROUTE = ["tgi:{}", "tgi:{}?mode=chat", "openai:{}", "openai:{}?mode=raw"]


@pytest.mark.parametrize("name", EVERY_ROUTE)
def test_a_call_is_greedy_and_counted(name):
    with StandIn() as server:
        reply = ask(name.format(server.url), "Where is it?")
    assert (reply.text, reply.finish) == (" Paris", "stop")
    assert (reply.prompt_tokens, reply.completion_tokens) == (4, 2)
    assert reply.chat == ("chat" in server.log[0].path)
    assert not server.log[0].sampled


@pytest.mark.parametrize("name", EVERY_ROUTE[:3])
def test_logprobs_cover_the_text_and_nothing_else(name):
    with StandIn(lambda _: [(" New", -0.5), (" York", -0.25)]) as server:
        reply = ask(name.format(server.url), logprobs=True)
    assert [(t.text, t.logprob, len(t.top)) for t in reply.tokens] == [
        (" New", -0.5, 5),
        (" York", -0.25, 5),
    ]


@pytest.mark.parametrize("name", EVERY_ROUTE)
def test_samples_are_seeded_and_never_merged(name):
    requests = [Request(Prompt("q"), temperature=0.7, sample=n) for n in range(3)]
    with StandIn() as server:
        ask_all(name.format(server.url), requests)
    assert all(call.sampled for call in server.log)
    assert {call.body.get("parameters", call.body)["seed"] for call in server.log} == {0, 1, 2}


def test_text_is_cut_at_the_earliest_stop_even_in_mid_token_or_past_the_fourth():
    with StandIn(lambda _: [(" Rome", -1), (".;Q", -1), (" more", -1), ("\n", -1)]) as server:
        reply = ask(f"tgi:{server.url}", stop=("\n", "a1", "a2", "a3", ";"), logprobs=True)
    assert reply.text == " Rome."
    assert [token.text for token in reply.tokens] == [" Rome", "."]


@pytest.mark.parametrize("name", EVERY_ROUTE)
def test_a_stream_shows_neither_reasoning_nor_the_start_of_a_stop(name):
    with StandIn(lambda _: "<think>Hm.</think> It is in\u2028Rome.\nQ: And") as server:
        assert_streams(name.format(server.url), Request(Prompt("q"), stop=("\nQ:",)))


def test_a_model_that_may_not_stream_is_asked_for_its_reply_whole():
    def unverified(call):
        refusal = openai_error("Your organization must be verified to stream this model.")
        return refusal if call.body.get("stream") else completion("Rome")

    with Hosted(unverified) as server:
        assert ask(f"openai:m@{server.url}", on_text=print).text == "Rome"


def test_any_python_text_can_be_sent():
    with StandIn() as server:
        ask(f"tgi:{server.url}", "Zürich\u2028\ud800")
    assert server.prompts == ["Zürich\u2028?"]


def test_a_chat_prompt_goes_as_turns_and_is_not_stopped_early():
    prompt = Prompt("q", "Be brief.", (("a", "b"),), chat=True)
    with StandIn(lambda _: "Sure!\n\nRome") as server:
        [reply] = ask_all(f"tgi:{server.url}", [Request(prompt, stop=("\n",))])
    assert reply.text == "Sure!\n\nRome"
    assert server.log[0].body["messages"] == prompt.messages()
    assert server.log[0].body["model"] == "tgi"


@given(st.lists(st.sampled_from(["a", " b", "\n", "Q:", "x\nQ", "<think>", "</think>", " "])))
def test_trimmed_tokens_always_spell_the_trimmed_text(pieces):
    reply = trim(Reply("".join(pieces), tokens=tuple(Token(p, -1) for p in pieces)), ["\nQ"])
    assert "".join(token.text for token in reply.tokens) == reply.text
    assert "\nQ" not in reply.text


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_reasoning_is_no_part_of_the_answer(opening):
    with StandIn(lambda _: f"{opening}Paris? No.</think>\n\nRome") as server:
        reply = ask(f"openai:{server.url}", logprobs=True)
    assert (reply.text, [token.text for token in reply.tokens]) == ("Rome", ["Rome"])


def test_a_reasoning_model_is_given_room_from_then_on():
    with StandIn(lambda _: "<think>\n" + "hm " * 50 + "</think>Rome\nQ: next") as server:
        replies = [ask(f"tgi:{server.url}", q, max_tokens=8, stop=("\n",)) for q in "ab"]
    assert [reply.text for reply in replies] == ["Rome", "Rome"]
    assert server.prompts == ["a", "a", "b"]


def test_thinking_without_end_is_a_clear_error():
    with (
        StandIn(lambda _: "<think>" + " hm" * 5000) as server,
        pytest.raises(ModelError, match="all its tokens thinking"),
    ):
        ask(f"openai:{server.url}")


@pytest.mark.parametrize("name", EVERY_ROUTE)
def test_a_long_prompt_is_never_truncated(name):
    with StandIn(max_input_tokens=99, max_total_tokens=100) as server:
        assert ask(name.format(server.url), " word" * 60).text == " Paris"
        with pytest.raises(ModelError, match="the prompt is too long"):
            ask(name.format(server.url), " word" * 200)
    assert set(server.prompts) == {" word" * 60, " word" * 200}


def test_rejected_settings_are_not_sent_again():
    def fussy(prompt):
        for name in ("max_tokens", "temperature", "logprobs"):
            if name in server.log[-1].body:
                raise Rejected(f"Unsupported parameter: '{name}'.", 400, "invalid_request_error")
        return "Rome"

    with StandIn(fussy) as server:
        assert [ask(f"openai:{server.url}", q, logprobs=True).text for q in "ab"] == ["Rome"] * 2
    assert server.prompts == ["a"] * 4 + ["b"]
    assert set(server.log[-1].body) == {"model", "messages", "max_completion_tokens"}


def test_tgi_is_kept_as_busy_as_it_allows_and_no_busier():
    async def when_full(prompt):
        await until(lambda: server.peak_in_flight == 128)
        return prompt

    with StandIn(when_full) as server:
        replies = ask_all(f"tgi:{server.url}", numbered(300))
    assert [reply.text for reply in replies] == [f"q{n}" for n in range(300)]
    assert server.counts["requests"] == 300


def test_models_on_one_server_share_its_limit_across_threads():
    with StandIn(delay=0.05) as server, ThreadPoolExecutor() as pool:
        names = [f"tgi:{server.url}?concurrency=3", f"openai:{server.url}/v1?concurrency=3"]
        list(pool.map(lambda name: ask_all(name, numbered(6)), names))
    assert server.peak_in_flight == 3


def test_time_in_the_queue_does_not_count_against_the_deadline():
    with StandIn(delay=0.1) as server:
        ask_all(f"tgi:{server.url}?concurrency=1&timeout=0.8", numbered(10))
    assert server.counts["requests"] == 10


@pytest.mark.parametrize("kind", ["tgi", "openai"])
def test_a_thousand_calls_survive_one_failure_in_five(kind):
    with StandIn(lambda prompt: prompt, fault_rate=0.2) as server:
        replies = ask_all(f"{kind}:{server.url}?timeout=0.5&concurrency=64", numbered(1000))
    assert [reply.text for reply in replies] == [f"q{n}" for n in range(1000)]
    assert {call.fault for call in server.log} == {None, *FAULTS}


@pytest.mark.parametrize("faults", [["429"] * 200, [None] * 20 + ["restart"]])
def test_calls_ride_out_a_storm_and_a_restart(faults):
    with StandIn(lambda prompt: prompt, faults=faults) as server:
        replies = ask_all(f"tgi:{server.url}", numbered(60))
    assert [reply.text for reply in replies] == [f"q{n}" for n in range(60)]


def test_a_call_that_keeps_failing_is_given_up(monkeypatch):
    monkeypatch.setattr(traffic, "OUTAGE_SECONDS", 0)
    with StandIn(faults=["500"] * 3) as server:
        with pytest.raises(ModelError, match=r"gave up after 3 attempts \(HTTP 500"):
            ask(f"tgi:{server.url}")
        assert ask(f"tgi:{server.url}").text == " Paris"


@pytest.mark.parametrize("kind", ["tgi", "openai"])
def test_an_absent_server_stops_the_run_without_showing_the_password(kind):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ModelSetupError) as caught:
            ask(f"{kind}:http://ann:pa/ss?word@{place}")
    assert str(caught.value).startswith(f"{kind}:http://{place}: cannot connect")


@pytest.mark.parametrize("name", EVERY_ROUTE)
def test_a_wrong_key_stops_the_run(name):
    with StandIn(key="right") as server:
        assert ask(connect(name.format(server.url), key="right")).text == " Paris"
        with pytest.raises(ModelSetupError, match="COVE_API_KEY"):
            ask(connect(name.format(server.url), key="wrong"))
    assert len(server.log) == 2


def test_a_key_that_the_server_echoes_is_hidden():
    key = "sk-secret"

    def echo(prompt):
        raise Rejected(f"bad request from {key}")

    with StandIn(echo) as server, pytest.raises(ModelError) as caught:
        ask(connect(f"tgi:{server.url}", key=key))
    assert key not in "".join(traceback.format_exception(caught.value))


def test_a_redirect_is_not_followed():
    with StandIn() as elsewhere, StandIn(faults=["307"]) as server:
        server.redirect_to = f"{elsewhere.url}/generate"
        with pytest.raises(ModelSetupError, match="redirects"):
            ask(connect(f"tgi:{server.url}", key="secret"))
    assert not elsewhere.log


def test_each_role_has_its_own_key(monkeypatch):
    monkeypatch.setenv("COVE_API_KEY", "main")
    monkeypatch.setenv("COVE_JUDGE_API_KEY", "judge")
    with StandIn() as server:
        for role in ("", "judge", "verifier", None):
            ask(connect(f"openai:{server.url}", role=role))
    sent = [call.headers.get("authorization") for call in server.log]
    assert sent == ["Bearer main", "Bearer judge", None, None]


@pytest.mark.parametrize("offline", ["0", "1"])
def test_a_self_hosted_server_gets_no_ambient_key_and_no_one_else_is_contacted(offline, tmp_path):
    script = """
import asyncio
from covegraph.models import *
assert not {{"aiohttp", "huggingface_hub", "langchain_core"}} & set(sys.modules)
for name in {names}:
    asyncio.run(connect(name).complete(Request(Prompt("q"))))
assert "huggingface_hub" not in sys.modules
"""
    with StandIn() as server:
        done = python(
            LOOPBACK_ONLY + script.format(names=[name.format(server.url) for name in EVERY_ROUTE]),
            HF_TOKEN="hf_ambient",
            OPENAI_API_KEY="sk-ambient",
            HF_HOME=str(tmp_path),
            HF_HUB_OFFLINE=offline,
            HF_HUB_DISABLE_TELEMETRY="0",
        )
    assert [call.headers.get("authorization") for call in server.log] == [None] * 4
    assert done.stderr == ""


def test_identical_calls_share_one_request_until_the_last_is_cancelled():
    answer = threading.Event()

    async def respond(prompt):
        await until(answer.is_set)
        return "Rome"

    async def scenario(model):
        calls = [asyncio.create_task(model.complete(Request(Prompt(q)))) for q in "aabb"]
        await until(lambda: server.in_flight == 2)
        for call in calls[1:]:
            call.cancel()
        await until(lambda: server.in_flight == 1)
        answer.set()
        return await calls[0]

    with StandIn(respond) as server:
        assert asyncio.run(scenario(connect(f"tgi:{server.url}"))).text == "Rome"
    assert sorted((call.prompt, call.cancelled) for call in server.log) == [
        ("a", False),
        ("b", True),
    ]


def test_a_cold_prefix_is_computed_once_before_a_fan_out():
    instruction = " word" * 300
    with StandIn(gpu=True) as server:
        ask_all(f"tgi:{server.url}", numbered(10, instruction=instruction))
        assert server.log[0].body["parameters"]["max_new_tokens"] == 1
        assert server.counts["uncached_tokens"] < 350
        ask_all(f"tgi:{server.url}", numbered(10, instruction=instruction))
        ask_all(f"tgi:{server.url}", numbered(1, instruction="Alone." + instruction))
    assert server.counts["requests"] == 1 + 10 + 10 + 1


def test_run_sync_works_inside_a_loop_and_carries_the_context():
    variable = contextvars.ContextVar("variable")

    async def read():
        return variable.get()

    async def host():
        variable.set("mine")
        return run_sync(read())

    assert asyncio.run(host()) == "mine"


def test_ctrl_c_while_the_work_is_handed_over_cancels_it(monkeypatch):
    loop, began, ended = background_loop(), threading.Event(), threading.Event()

    async def work():
        began.set()
        try:
            await never("")
        finally:
            ended.set()

    def hand_over(*arguments):
        monkeypatch.undo()
        loop.call_soon_threadsafe(*arguments)
        began.wait()
        raise KeyboardInterrupt

    monkeypatch.setattr(loop, "call_soon_threadsafe", hand_over)
    with pytest.raises(KeyboardInterrupt):
        run_sync(work())
    assert ended.wait(20)


def test_ctrl_c_closes_the_request():
    async def interrupt(prompt):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await never(prompt)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with StandIn(interrupt) as server:
        with pytest.raises(KeyboardInterrupt):
            run_sync(connect(f"tgi:{server.url}").complete(Request(Prompt("q"))))
        signal.signal(signal.SIGINT, previous)
        asyncio.run(until(lambda: server.log[0].cancelled))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_model_works_on_both_sides_of_a_fork():
    script = """
import asyncio, os, sys
from covegraph.models import *
ask = lambda q: asyncio.run(connect().complete(Request(Prompt(q))))
ask("before")
if os.fork() == 0:
    ask("child")
    sys.exit()
os.wait()
ask("after")
"""
    with StandIn() as server:
        python(script, COVE_MODEL=f"tgi:{server.url}")
    assert server.prompts == ["before", "child", "after"]


def test_the_same_settings_give_the_same_model_even_through_a_copy():
    model = connect("tgi:http://127.0.0.1:1?mode=chat&concurrency=8")
    assert model is connect("tgi:http://127.0.0.1:1/", mode="chat", concurrency=8)
    assert model is pickle.loads(pickle.dumps(model)) is copy.deepcopy(model) is connect(model)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gpt-4", "Unknown kind of model 'gpt-4'. Write local:"),
        ("http://ann:secret@host", "Unknown kind of model 'http:'"),
        ("tgi:ann:secret@host:80", "needs a server's address"),
        ("tgi:http://host:port", "needs a server's address"),
        ("local:?mod=chat", "Did you mean 'mode'?"),
        ("local:?concurrency=0", "must be a whole number above 0"),
        ("local:?timeout=nan", "must be a number of seconds"),
        ("hf:", "needs a Hub model"),
        (42, "is not a model"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InputError) as caught:
        connect(name)
    assert message in str(caught.value)
    assert "secret" not in str(caught.value)


def test_a_server_with_several_models_asks_which():
    with (
        StandIn(pages={"/v1/models": {"data": [{"id": "a"}, {"id": "b"}]}}) as server,
        pytest.raises(ModelSetupError, match="It has: a, b"),
    ):
        ask(f"openai:{server.url}")
