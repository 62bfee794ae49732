"""`cove serve` as apps use it: a real process, and the official clients."""

import json
import shutil
import subprocess

import openai
import pytest
from hypothesis import given, settings
from langchain_openai import ChatOpenAI

from tests.drafts import CORRECTED, REFUTED, TRUE, cut_drafts
from tests.hosted import Hosted, completion
from tests.hosts import Checker
from tests.scripted import PROSE, PROSE_CORRECTED, PROSE_QUERY
from tests.serving import CHAT, asking, events_of, serving, text_of
from tests.standin import Rejected, StandIn
from tests.waiting import until

NODE_CLIENT = """
const client = new (require("openai"))({ baseURL: process.argv[1], apiKey: "none" });
const asked = { model: "any", messages: [{ role: "user", content: process.argv[2] }] };
(async () => {
  const whole = await client.chat.completions.create(asked);
  const streamed = await client.chat.completions.stream(asked).finalChatCompletion();
  const error = await client.chat.completions.create({ messages: [] }).catch((error) => error);
  const texts = [whole, streamed].map((reply) => reply.choices[0].message.content);
  console.log(JSON.stringify([...texts, whole.cove.action, error.status, error.param]));
})();
"""
CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"q": 1}'}}


@pytest.fixture(scope="module")
def running():
    with StandIn() as upstream, StandIn(Checker().respond) as verifier:
        options = "--model", f"tgi:{upstream.url}", "--verifier", f"tgi:{verifier.url}"
        with serving(*options) as cove:
            cove.upstream, cove.verifier = upstream, verifier
            yield cove


@pytest.fixture
def cove(running):
    running.upstream.respond, running.upstream.before_event = lambda _: PROSE, None
    running.verifier.respond = Checker().respond
    return running


@pytest.fixture
def client(cove):
    with openai.OpenAI(base_url=f"{cove.url}/v1", api_key="mine", max_retries=0) as client:
        yield client


def test_the_openai_client_gets_a_checked_reply_and_its_report(client, cove):
    options = {"temperature": 0.5, "seed": 7, "logprobs": True, "extra_body": {"custom": [1]}}

    reply = client.chat.completions.create(**asking(PROSE_QUERY), **options)

    assert (reply.choices[0].message.content, reply.choices[0].logprobs) == (PROSE_CORRECTED, None)
    assert (reply.cove["action"], reply.cove["draft"]) == ("corrected", PROSE)
    assert reply.id and reply.usage.completion_tokens
    assert [model.id for model in client.models.list()] == [reply.model] == ["stand-in/llama"]
    passed_on = asking(PROSE_QUERY, model="tgi", temperature=0.5, seed=7, logprobs=True, custom=[1])
    assert cove.upstream.log[-1].body == passed_on
    assert "authorization" not in cove.upstream.log[-1].headers | cove.verifier.log[-1].headers


def test_a_sentence_arrives_corrected_while_the_model_is_still_writing(client, cove):
    pieces = []

    async def hold(call, events_left):
        if events_left == 4:
            await until(lambda: any(pieces))

    cove.upstream.before_event = hold
    asked = asking(PROSE_QUERY, stream_options={"include_usage": True})
    with client.chat.completions.stream(**asked) as stream:
        for event in stream:
            pieces += [event.delta] if event.type == "content.delta" else []
        reply = stream.get_final_completion()
    assert list(filter(None, pieces)) == [CORRECTED, PROSE_CORRECTED.removeprefix(CORRECTED)]
    assert reply.choices[0].finish_reason == "stop" and reply.usage.completion_tokens


def test_chat_openai_works_streamed_or_not(cove):
    model = ChatOpenAI(model="any", base_url=f"{cove.url}/v1", api_key="none")
    assert model.invoke(PROSE_QUERY).text == PROSE_CORRECTED
    assert "".join(chunk.text for chunk in model.stream(PROSE_QUERY)) == PROSE_CORRECTED


def test_the_javascript_client_works_streamed_or_not(cove):
    node = shutil.which("node")
    if (
        not node
        or subprocess.run([node, "-e", "require('openai')"], capture_output=True).returncode
    ):
        pytest.skip("needs Node.js, with the package openai on NODE_PATH")
    said = subprocess.check_output([node, "-e", NODE_CLIENT, f"{cove.url}/v1", PROSE_QUERY])
    assert json.loads(said) == [PROSE_CORRECTED, PROSE_CORRECTED, "corrected", 400, "messages"]


@settings(max_examples=40)
@given(pieces=cut_drafts())
def test_no_way_of_cutting_the_reply_changes_the_text_or_leaks_a_refuted_value(running, pieces):
    running.upstream.respond = lambda _: [(piece, -0.1) for piece in pieces]
    running.upstream.before_event, running.verifier.respond = None, Checker().respond
    whole = running.post(CHAT, json=asking(PROSE_QUERY)).json()

    with running.stream("POST", CHAT, json=asking(PROSE_QUERY, stream=True)) as response:
        *events, last, done = events_of(response.iter_lines())

    text = "".join(map(text_of, events))
    assert (text, done) == (whole["choices"][0]["message"]["content"], "[DONE]")
    assert last["cove"]["claims"] == whole["cove"]["claims"]
    refuted = [c for c in last["cove"]["claims"] if c["verdict"] == "inconsistent"]
    assert text.count("Paris") <= "".join(pieces).count("Paris") - len(refuted)


@pytest.mark.parametrize("stream", [False, True])
def test_a_request_may_bring_its_own_evidence(cove, stream):
    evidence = [{"source": "wiki", "text": REFUTED}, TRUE]

    response = cove.post(CHAT, json=asking(PROSE_QUERY, evidence=evidence, stream=stream))

    report = (list(events_of(response.iter_lines()))[-2] if stream else response.json())["cove"]
    assert report["claims"][0]["citations"][0]["source"] == "wiki"
    assert "inconsistent" not in [claim["verdict"] for claim in report["claims"]]
    assert "evidence" not in cove.upstream.log[-1].body


def test_tool_results_are_evidence(cove):
    asked = asking(PROSE_QUERY)
    asked["messages"] += [
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": REFUTED},
    ]
    first, second = cove.post(CHAT, json=asked).json()["cove"]["claims"]
    assert (first["citations"][0]["source"], second["reason"]) == ("tool:find", "unsupported")


def test_check_takes_text_and_never_a_path(cove, tmp_path):
    (path := tmp_path / "notes.md").write_text(REFUTED)

    def check(**body):
        return cove.post("/v1/check", json={"text": PROSE, "query": PROSE_QUERY, **body})

    assert (check().json()["answer"], check().json()["flagged"]) == (PROSE_CORRECTED, True)
    assert check(evidence=[REFUTED]).json()["claims"][0]["verdict"] == "consistent"
    assert check(evidence=[str(path)]).json()["claims"][0]["reason"] == "unsupported"
    for name in "graph", "model", "judge":
        assert check(**{name: str(path)}).json()["error"]["param"] == name


def refuse(prompt):
    raise Rejected("`top_p` must be > 0.0 and < 1.0")


@pytest.mark.parametrize("stream", [False, True])
def test_the_models_refusal_is_a_400(client, cove, stream):
    cove.upstream.respond = refuse
    with pytest.raises(openai.BadRequestError, match="top_p"):
        client.chat.completions.create(**asking(PROSE_QUERY, stream=stream))


def test_if_the_verifier_fails_the_stream_ends_with_an_error_and_no_unchecked_text(client, cove):
    pieces = []

    async def fail_on_radium(prompt):
        if "radium" in prompt.rpartition("\n\n")[2]:
            await until(lambda: any(pieces))
            refuse(prompt)
        return Checker().respond(prompt)

    cove.verifier.respond = fail_on_radium
    with pytest.raises(openai.APIError, match="could not be verified"):
        for chunk in client.chat.completions.create(**asking(PROSE_QUERY, stream=True)):
            pieces.append(chunk.choices[0].delta.content)
    assert "".join(pieces) == CORRECTED
    assert cove.post(CHAT, json=asking(PROSE_QUERY)).json()["error"]["code"] == "verifier_failed"


def test_metrics_count_requests_verdicts_and_time(cove):
    cove.post(CHAT, json=asking(PROSE_QUERY))
    cove.get("/secret-path")

    shown = cove.get("/metrics").text

    assert f'cove_requests_total{{route="{CHAT}",status="200"}}' in shown
    assert 'cove_claims_total{verdict="inconsistent"}' in shown
    assert "cove_request_seconds_bucket" in shown and "secret" not in shown
    assert {CHAT, "/v1/check", "/health"} <= cove.get("/openapi.json").json()["paths"].keys()
    assert "Curie" not in cove.log()


@pytest.fixture(scope="module")
def hosted():
    with Hosted(None) as upstream, StandIn(Checker().respond) as verifier:
        options = "--model", f"openai:m@{upstream.url}", "--verifier", f"tgi:{verifier.url}"
        with serving(*options, COVE_API_KEY="upstream-key") as cove:
            cove.upstream = upstream
            with openai.OpenAI(base_url=f"{cove.url}/v1", api_key="mine") as cove.openai:
                yield cove


def answered(cove, stream, *messages, **options):
    """The reply, and its report, when the model says these."""
    choices = [
        completion("")["choices"][0] | {"index": at, "message": {"role": "assistant"} | message}
        for at, message in enumerate(messages)
    ]
    cove.upstream.respond = lambda _: {"choices": choices}
    asked = asking(PROSE_QUERY, **options)
    if not stream:
        reply = cove.openai.chat.completions.create(**asked)
        return reply, reply.cove
    with cove.openai.chat.completions.stream(**asked) as events:
        chunks = [event.chunk for event in events if event.type == "chunk"]
        return events.get_final_completion(), chunks[-1].cove


@pytest.mark.parametrize("stream", [False, True])
def test_tool_calls_and_structured_output_pass_through_marked(hosted, stream):
    reply, report = answered(hosted, stream, {"content": None, "tool_calls": [CALL]})
    assert reply.choices[0].message.tool_calls[0].function.arguments == '{"q": 1}'
    assert (report["action"], report["verified"]) == ("unchecked", False)

    text = json.dumps({"fact": PROSE})
    reply, report = answered(hosted, stream, {"content": text})
    assert (reply.choices[0].message.content, report["unchecked"]) == (text, [[0, len(text)]])
    assert hosted.upstream.log[-1].headers["authorization"] == "Bearer upstream-key"


@pytest.mark.parametrize("stream", [False, True])
def test_every_choice_is_checked_and_reasoning_is_kept_apart(hosted, stream):
    messages = {"content": f"<think>Hm. Lyon? No.</think>\n{PROSE}"}, {"content": REFUTED}

    reply, _ = answered(hosted, stream, *messages, n=2)

    assert [choice.message.content for choice in reply.choices] == [PROSE_CORRECTED, CORRECTED]
    assert reply.choices[0].message.reasoning_content == "Hm. Lyon? No."


@pytest.mark.model
def test_it_serves_a_real_embedded_model():
    model = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    asked = asking("Why is the sky blue?", temperature=0, max_tokens=40)
    with serving("--model", model, "--judge", model) as cove:
        *events, last, _ = events_of(cove.post(CHAT, json=asked | {"stream": True}).iter_lines())
        too_long = cove.post(CHAT, json=asking("word " * 9000))
        with_tools = cove.post(CHAT, json=asked | {"tools": [{"type": "function"}]})
    assert "cannot call tools" in with_tools.json()["error"]["message"]
    assert last["cove"]["claims"] and "".join(map(text_of, events))
    assert too_long.json()["error"]["code"] == "context_length_exceeded"
