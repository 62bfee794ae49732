"""Hosted APIs: the providers' real clients, against mocks that replay the providers' replies."""

import socket
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from langchain_huggingface import ChatHuggingFace, HuggingFaceEndpoint

from covegraph.errors import InputError, ModelError, ModelSetupError
from covegraph.models import Prompt, Request, connect
from covegraph.models.loop import run_sync
from tests import hosted
from tests.clients import KEY, anthropic, azure, bedrock, chat_openai, gemini, responses
from tests.hosted import (
    Hosted,
    anthropic_error,
    bedrock_error,
    completion,
    gemini_error,
    listing,
    openai_error,
    openrouter_error,
    passed_on,
)

# A client that is collected closes its sockets late, when another test may have their numbers.
USED = []


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    def look_up(host, *arguments, **keywords):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"a client went past the mock, to {host}"
        return real(host, *arguments, **keywords)

    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)


def named(server):
    return connect(f"openai:m@{server.url}", key=KEY)


ANSWERS = {
    named: completion("Rome"),
    chat_openai: completion("Rome"),
    azure: completion("Rome"),
    responses: hosted.response("Rome"),
    anthropic: hosted.anthropic("Rome"),
    gemini: hosted.gemini("Rome"),
    bedrock: hosted.bedrock("Rome"),
}


def ask(model, prompt=None, **settings):
    """On one loop throughout, as a provider's client needs."""
    USED.append(connect(model))
    return run_sync(USED[-1].complete(Request(prompt or Prompt("Where?"), **settings)))


def limit(call):
    body = call.body | call.body.get("generationConfig", {}) | call.body.get("inferenceConfig", {})
    [value] = [v for k, v in body.items() if k.startswith("max") and k.lower().endswith("tokens")]
    return value


def replaying(*replies):
    """The last one is repeated."""
    left = list(replies)
    return Hosted(lambda _: left.pop(0) if len(left) > 1 else left[0])


@pytest.mark.parametrize("make", ANSWERS)
def test_every_kind_of_step_works(make):
    with replaying(ANSWERS[make]) as server:
        model = connect(make(server))
        steps = [{}, {"logprobs": True}, {"temperature": 0.7, "sample": 2}]
        assert [ask(model, max_tokens=20, **step).text for step in steps] == ["Rome"] * 3
    assert [limit(call) for call in server.log] == [20] * 3


def test_a_client_that_refuses_a_temperature_is_given_none():
    with replaying(ANSWERS[anthropic]) as server:
        assert ask(anthropic(server, "claude-sonnet-5-5")).text == "Rome"
    assert "temperature" not in server.log[0].body


def test_a_greedy_call_leaves_out_the_top_p_that_would_get_it_refused():
    with replaying(ANSWERS[bedrock]) as server:
        ask(bedrock(server, top_p=0.9), max_tokens=9)
    assert server.log[0].body["inferenceConfig"] == {"maxTokens": 9, "temperature": 0}


def below_minimum(name):
    message = f"Invalid '{name}': integer below minimum value. Expected a value >= 16, but got 1."
    return openai_error(message, "integer_below_min_value")


@pytest.mark.parametrize(
    ("make", "refusal"),
    [
        (responses, below_minimum("max_output_tokens")),
        (azure, below_minimum("max_completion_tokens")),
        (named, below_minimum("max_tokens")),
        (named, passed_on(below_minimum("max_output_tokens"))),
        (chat_openai, passed_on(below_minimum("max_output_tokens"))),
    ],
)
def test_a_one_word_step_asks_for_the_lowest_limit_that_is_allowed(make, refusal):
    with Hosted(lambda call: refusal if limit(call) < 16 else ANSWERS[make]) as server:
        model = connect(make(server))
        assert [ask(model, max_tokens=n).text for n in (1, 4, 99)] == ["Rome"] * 3
    assert [limit(call) for call in server.log] == [1, 16, 16, 99]


UNFINISHED = openai_error(
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens."
)


@pytest.mark.parametrize("make", [named, chat_openai, azure])
def test_a_reasoning_model_is_learned_from_its_refusals(make):
    def respond(call):
        if "max_tokens" in call.body:
            return openai_error(
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead."
            )
        if "temperature" in call.body:
            return openai_error("Unsupported value: 'temperature' does not support 0.0.")
        if "logprobs" in call.body:
            return openai_error(
                "You are not allowed to request logprobs from this model", None, 403
            )
        return UNFINISHED if limit(call) < 500 else ANSWERS[make]

    with Hosted(respond) as server:
        model = connect(make(server))
        assert ask(model, max_tokens=1, logprobs=True).text == "Rome"
        server.log.clear()
        assert ask(model, max_tokens=1, logprobs=True).text == "Rome"
    assert [limit(call) for call in server.log] == [4097]


def test_reasoning_that_never_finishes_is_a_clear_error():
    with (
        replaying(UNFINISHED) as server,
        pytest.raises(ModelError, match="all its tokens thinking"),
    ):
        ask(named(server))


@pytest.mark.parametrize("make", [anthropic, bedrock])
def test_a_thinking_budget_is_left_room(make):
    thinking = {"thinking": {"type": "enabled", "budget_tokens": 10_000}}
    fields = thinking if make is anthropic else {"additional_model_request_fields": thinking}
    error = anthropic_error if make is anthropic else bedrock_error

    def respond(call):
        if limit(call) <= 10_000:
            return error("`max_tokens` must be greater than `thinking.budget_tokens`.")
        if "temperature" in str(call.body):
            return error("`temperature` may only be set to 1 when thinking is enabled.")
        return ANSWERS[make]

    with Hosted(respond) as server:
        assert ask(make(server, **fields), max_tokens=4).text == "Rome"


@pytest.mark.parametrize(
    ("make", "refusal"),
    [
        (named, openai_error("max_tokens=256 cannot be greater than max_model_len=200.")),
        (named, openai_error("max_tokens is too large: 256. This model supports at most 200.")),
        (
            gemini,
            gemini_error("The input token count exceeds the maximum number of tokens allowed"),
        ),
        (bedrock, bedrock_error("Input is too long for requested model.")),
        (anthropic, anthropic_error("prompt is too long: 210 tokens > 200 maximum")),
    ],
)
def test_a_limit_that_does_not_fit_is_lowered_for_that_call_alone(make, refusal):
    with replaying(refusal, ANSWERS[make]) as server:
        model = connect(make(server))
        assert [ask(model).text for _ in "12"] == ["Rome"] * 2
    assert [limit(call) for call in server.log] == [256, 128, 256]
    assert server.log[0].body == server.log[2].body


@pytest.mark.parametrize(
    "refusal",
    [
        openai_error("max_tokens must be even."),
        openai_error("Bad input: 'the temperature in Rome'"),
    ],
)
def test_an_error_that_only_mentions_a_setting_changes_no_later_call(refusal):
    with replaying(refusal) as server:
        with pytest.raises(ModelError, match="HTTP 400"):
            ask(named(server))
        server.respond = lambda _: completion("Rome")
        ask(named(server))
    assert server.log[-1].body == server.log[0].body


def test_calls_stay_greedy_after_a_high_temperature_is_refused():
    with replaying(openai_error("temperature: range: 0..1"), completion("Rome")) as server:
        ask(named(server), temperature=1.5)
        ask(named(server))
    assert [call.body.get("temperature") for call in server.log] == [1.5, None, 0]


QUOTA = "You exceeded your current quota, please check your plan and billing details."
LATE_ERROR = {"error": {"code": 502, "message": "Provider returned error"}}


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (gemini, gemini_error(f"{QUOTA} Please retry in 0.01s.", 429, "RESOURCE_EXHAUSTED")),
        (gemini, gemini_error("The model is overloaded.", 503, "UNAVAILABLE")),
        (bedrock, bedrock_error("Too many tokens, please wait.", 429, "ThrottlingException")),
        (bedrock, bedrock_error("Try again.", 503, "ServiceUnavailableException")),
        (anthropic, anthropic_error("Overloaded", 529, "overloaded_error")),
        (responses, openai_error("Request too large for m.", "rate_limit_exceeded", 429)),
        (named, LATE_ERROR),
        (chat_openai, LATE_ERROR),
        (named, {"choices": [completion("Ro")["choices"][0] | LATE_ERROR]}),
    ],
)
def test_a_passing_fault_is_retried(make, fault):
    with replaying(fault, fault, ANSWERS[make]) as server:
        assert ask(make(server)).text == "Rome"
    assert len(server.log) == 3


BAD_GEMINI_KEY = gemini_error("API key not valid. Please pass a valid API key.")
NO_CREDIT = anthropic_error("Your credit balance is too low to access the Anthropic API.")
NO_ACCESS = bedrock_error("You don't have access to the model.", 403, "AccessDeniedException")


@pytest.mark.parametrize(
    ("make", "refusal", "message"),
    [
        (anthropic, NO_CREDIT, "out of credit"),
        (named, passed_on(NO_CREDIT), "out of credit"),
        (chat_openai, openai_error(QUOTA, "insufficient_quota", 429), "out of credit"),
        (named, openrouter_error(402, "Insufficient credits."), "out of credit"),
        (gemini, BAD_GEMINI_KEY, "Check the key that the model was given"),
        (named, (400, [BAD_GEMINI_KEY[1]]), "API key not valid.*COVE_API_KEY"),
        (named, openai_error(f"Incorrect API key provided: {KEY}. See the console."), "the key is"),
        (
            gemini,
            gemini_error("models/m is not found.", 404, "NOT_FOUND"),
            "no such route or model",
        ),
        (bedrock, NO_ACCESS, "don't have access to the model"),
        (bedrock, bedrock_error("The provided model identifier is invalid."), "no such route or"),
    ],
)
def test_what_no_call_can_survive_stops_the_run(make, refusal, message):
    with replaying(refusal) as server, pytest.raises(ModelSetupError, match=message) as caught:
        ask(make(server))
    assert len(server.log) == 1
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("make", ANSWERS)
def test_an_absent_server_stops_the_run(make):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server = SimpleNamespace(url=f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(ModelSetupError, match="cannot connect"):
            ask(make(server))


@pytest.mark.parametrize("make", [named, chat_openai])
@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        (
            openrouter_error(
                403,
                'm requires moderation on OpenAI. Your input was flagged for "violence".',
                reasons=["violence"],
                flagged_input="the temperature was too large",
            ),
            "moderation refused.*violence",
        ),
        (passed_on(openai_error("Roles must alternate.")), "returned error: Roles must alternate"),
    ],
)
def test_a_refused_text_costs_only_its_call_and_says_why(make, refusal, message):
    with replaying(refusal) as server, pytest.raises(ModelError, match=message):
        ask(make(server))
    assert len(server.log) == 1


@pytest.mark.parametrize(
    "name",
    [
        "openai:{}/openai/deployments/d?api-version=2024-10-21",
        "openai:{}/openai/deployments/d/chat/completions?api-version=2024-10-21&timeout=9",
        "openai:d@{}?api-version=2024-10-21",
    ],
)
def test_an_azure_address_works_as_it_is_copied(name):
    with replaying(completion("Rome")) as server:
        assert ask(connect(name.format(server.url), key=KEY)).text == "Rome"
    assert server.log[0].path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert server.log[0].headers["api-key"] == KEY


def test_only_openai_takes_an_api_version():
    with pytest.raises(InputError, match="Unknown model option 'api-version'"):
        connect("local:?api-version=1")


NO_TEMPLATE = {
    "vllm": "As of transformers v4.44, default chat template is no longer allowed, so you must "
    "provide a chat template if the tokenizer does not define one.",
    "sglang": "Cannot use chat template functions because tokenizer.chat_template is not set and "
    "no template argument was passed!",
    "tgi": "Template error: template not found",
    "hf": "The requested model 'owner/base' is not a chat model.",
}
DRAFT = Prompt("Q: Where?", cue="A:", chat=True)


def base_model(kind):
    def respond(call):
        if "messages" in call.body:
            return 400, {"object": "error", "message": NO_TEMPLATE[kind], "code": 400}
        details = {"finish_reason": "eos_token", "generated_tokens": 1, "tokens": []}
        return completion(" Rome\nQ:") | {"generated_text": " Rome\nQ:", "details": details}

    return Hosted(respond, listing({"id": "m", "owned_by": kind}))


def endpoint(server):
    return ChatHuggingFace(llm=HuggingFaceEndpoint(endpoint_url=server.url))


@pytest.mark.parametrize(("kind", "make"), [("vllm", named), ("sglang", named), ("tgi", endpoint)])
def test_a_model_with_no_chat_template_gets_raw_text(kind, make):
    with base_model(kind) as server:
        model = connect(make(server))
        replies = [ask(model, DRAFT, stop=("\n",)) for _ in "12"]
    assert [(reply.text, reply.chat) for reply in replies] == [(" Rome", False)] * 2
    assert ["messages" in call.body for call in server.log] == [True, False, False]


def test_a_hub_model_with_no_chat_template_gets_raw_text(monkeypatch):
    from huggingface_hub.inference import _providers
    from huggingface_hub.inference._generated import _async_client

    def helper(provider, task, model):
        chosen = _providers.PROVIDERS["hf-inference"][task]
        monkeypatch.setattr(chosen, "base_url", server.url)
        monkeypatch.setattr(constants, "INFERENCE_PROXY_TEMPLATE", server.url)
        mapping = SimpleNamespace(provider_id=model)
        monkeypatch.setattr(chosen, "_prepare_mapping_info", lambda model: mapping)
        return chosen

    monkeypatch.setattr(_async_client, "get_provider_helper", helper)  # it would ask the Hub
    with base_model("hf") as server:
        reply = ask(connect("hf:owner/base", key="hf_mine"), DRAFT, stop=("\n",))
    assert (reply.text, reply.chat, server.log[1].body["inputs"]) == (" Rome", False, DRAFT.text())


def test_a_chat_class_on_a_base_model_says_what_to_use_instead():
    with base_model("vllm") as server, pytest.raises(ModelSetupError, match="openai:URL"):
        ask(chat_openai(server))
