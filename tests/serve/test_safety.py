"""What `cove serve` refuses, and how its work ends."""

import asyncio
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from covegraph import limits
from tests.commands import assert_refused
from tests.commands import cove as command
from tests.hosts import Checker
from tests.scripted import PROSE, PROSE_CORRECTED, PROSE_QUERY
from tests.serving import CHAT, asking, events_of, serving, text_of
from tests.standin import StandIn
from tests.waiting import until, wait_for


@pytest.fixture(scope="module")
def running():
    with (
        StandIn() as upstream,
        serving("--model", f"tgi:{upstream.url}", "--max-requests", "2") as cove,
    ):
        cove.upstream = upstream
        yield cove


@pytest.fixture
def cove(running):
    running.upstream.respond = Checker().respond
    return running


def held(go):
    async def respond(prompt):
        await until(go.is_set)
        return Checker().respond(prompt)

    return respond


def refusal(response):
    assert response.json()["error"].keys() == {"message", "type", "param", "code"}
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Origin": "https://other.example"}, "bad_origin"),
        ({"Origin": "http://localhost:1"}, "bad_origin"),
        ({"Origin": "null"}, "bad_origin"),
        ({"Host": "other.example"}, "bad_host"),
        (
            {"Host": "127.0.0.1.other.example", "Origin": "http://127.0.0.1.other.example"},
            "bad_host",
        ),
    ],
)
def test_other_sites_pages_cannot_call_it(cove, headers, code):
    calls = len(cove.upstream.log)
    assert refusal(cove.post(CHAT, json=asking("Hi"), headers=headers)) == (403, code)
    assert refusal(cove.get("/metrics", headers=headers)) == (403, code)
    assert len(cove.upstream.log) == calls
    assert cove.get("/v1/models", headers={"Host": "localhost:9"}).is_success


def test_any_other_address_needs_a_key():
    assert_refused(command("serve", "--host", "0.0.0.0", "--port", "0"), "COVE_SERVE_KEY")


def test_a_port_in_use_is_named(cove):
    port = cove.url.rpartition(":")[2]
    assert_refused(command("serve", "--port", port), port, "--port")


def test_with_a_key_only_its_holders_are_served_and_it_goes_no_further():
    with (
        StandIn(Checker().respond) as upstream,
        serving("--model", f"tgi:{upstream.url}", COVE_SERVE_KEY="sesame") as cove,
    ):
        for wrong in {}, {"Authorization": "Bearer open"}:
            assert refusal(cove.post(CHAT, json=asking("Hi"), headers=wrong))[0] == 401
        right = {"Authorization": "Bearer sesame", "Host": "cove.example"}
        assert cove.post(CHAT, json=asking(PROSE_QUERY), headers=right).is_success
        assert (cove.get("/health").status_code, cove.get("/metrics").status_code) == (200, 401)
    assert "sesame" not in str(upstream.log)


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        (CHAT, "{", "JSON"),
        (CHAT, "[]", "JSON"),
        (CHAT, "{}", "messages"),
        (CHAT, '{"messages": [{"role": "wizard", "content": "Hi"}]}', "messages.0"),
        (CHAT, '{"messages": [{"role": "user", "content": 3}]}', "messages.0"),
        (CHAT, '{"messages": [{"role": "user"}], "evidence": "notes.md"}', "evidence"),
        (CHAT, '{"messages": [{"role": "user"}], "n": 1000}', "'n'"),
        ("/v1/check", '{"text": " "}', "empty"),
        ("/v1/check", '{"text": "Hi", "evidence": [{"path": "x"}]}', "evidence.0"),
    ],
)
def test_a_bad_body_is_a_400_that_names_the_place(cove, path, body, named):
    response = cove.post(path, content=body, headers={"Content-Type": "application/json"})
    assert refusal(response) == (400, "invalid_request")
    assert named in response.json()["error"]["message"]


def test_other_errors_have_the_same_shape(cove):
    assert refusal(cove.get("/v1/embeddings"))[0] == 404
    assert refusal(cove.get(CHAT))[0] == 405
    assert refusal(cove.post(CHAT, data={"messages": "Hi"}))[0] == 400
    long = {"text": "a" * (limits.TEXT_CHARS + 1)}
    assert refusal(cove.post("/v1/check", json=long)) == (413, "too_large")


def connected(cove):
    return socket.create_connection(("127.0.0.1", int(cove.url.rpartition(":")[2])), timeout=60)


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(cove):
    with connected(cove) as client:
        size = limits.REQUEST_BYTES + 1
        client.sendall(
            f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()
        )
        assert client.recv(99).startswith(b"HTTP/1.1 413")
    unannounced = (b" " * 100_000 for _ in range(limits.REQUEST_BYTES // 100_000 + 1))
    assert refusal(cove.post(CHAT, content=unannounced)) == (413, "too_large")


def test_past_its_places_it_says_429_at_once_and_then_recovers(cove):
    cove.upstream.respond = held(go := threading.Event())
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(cove.post, CHAT, json=asking(PROSE_QUERY)) for _ in range(2)]
        wait_for(lambda: cove.upstream.in_flight == 2)
        extra = cove.post(CHAT, json=asking(PROSE_QUERY))
        assert cove.get("/health").is_success
        go.set()
    assert (*refusal(extra), extra.headers["retry-after"]) == (429, "overloaded", "1")
    assert [each.result().status_code for each in waiting] == [200, 200]
    assert cove.post(CHAT, json=asking(PROSE_QUERY)).is_success


@pytest.mark.parametrize("stuck_at", ["draft", "check"])
@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_hangs_up_cancels_its_calls(cove, stream, stuck_at):
    stuck = threading.Event()

    async def respond(prompt):
        if stuck_at == "check" and prompt == PROSE_QUERY:
            return PROSE
        stuck.set()
        await asyncio.Event().wait()

    async def hang_up():
        async with httpx2.AsyncClient(base_url=cove.url, trust_env=False, timeout=60) as client:
            call = asyncio.create_task(client.post(CHAT, json=asking(PROSE_QUERY, stream=stream)))
            await until(stuck.is_set)
            call.cancel()

    cove.upstream.respond = respond
    asyncio.run(hang_up())

    wait_for(lambda: cove.upstream.in_flight == 0, 20)
    wait_for(lambda: "cove_requests_running 0.0" in cove.get("/metrics").text, 20)
    assert cove.log() == ""


def test_sigterm_lets_a_running_request_finish():
    go = threading.Event()

    def is_listening():
        try:
            connected(cove).close()
        except ConnectionError:
            return False
        return True

    with (
        StandIn(held(go)) as upstream,
        serving("--model", f"tgi:{upstream.url}") as cove,
        ThreadPoolExecutor() as pool,
    ):
        call = pool.submit(cove.post, CHAT, json=asking(PROSE_QUERY, stream=True))
        wait_for(lambda: upstream.in_flight)
        cove.process.send_signal(signal.SIGTERM)
        wait_for(lambda: not is_listening())
        go.set()
        assert "".join(map(text_of, events_of(call.result().iter_lines()))) == PROSE_CORRECTED
        cove.process.wait(60)
        assert cove.log() == ""
