"""`transformers serve`: a real OpenAI-style server that gives no logprobs."""

import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from langchain_openai import ChatOpenAI

import covegraph
from covegraph.errors import ModelSetupError
from covegraph.models import Prompt, Request, connect
from tests.asking import ask, ask_all
from tests.servers import running
from tests.small_model import REPO, capital

NEEDS = ("accelerate", "fastapi", "torch", "transformers", "uvicorn")
pytestmark = [
    pytest.mark.model,
    pytest.mark.skipif(not all(map(find_spec, NEEDS)), reason=f"needs {', '.join(NEEDS)}"),
]


@pytest.fixture(scope="module")
def folder():
    return snapshot_download(REPO, allow_patterns=["*.json", "*.safetensors"])


@pytest.fixture(scope="module")
def url(folder, tmp_path_factory):
    command = [Path(sys.executable).with_name("transformers"), "serve", folder]
    command += ["--host", "127.0.0.1", "--port", "0", "--device", "cpu", "--dtype", "float32"]
    env = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}
    with running([*command, "--log-level", "info"], tmp_path_factory.mktemp("hf"), **env) as url:
        yield url


@pytest.mark.parametrize("mode", ["chat", "raw"])
def test_it_answers_without_logprobs(url, mode):
    [reply] = ask_all(connect(f"openai:{url}", mode=mode, timeout=600), [capital("France")])
    assert "Paris" in reply.text
    assert (reply.chat, reply.tokens) == (mode == "chat", ())


def test_a_graph_runs_to_its_end(url):
    graph = covegraph.load(model=connect(f"openai:{url}", timeout=600))
    result = graph.invoke({"query": "Where is the Louvre?", "draft": "The Louvre is in Paris."})
    assert result["claims"]
    assert all(claim.get("reason") != "failed" for claim in result["claims"])


def test_the_responses_api_takes_a_one_word_sample(url, folder):
    model = ChatOpenAI(model=folder, base_url=f"{url}/v1", api_key="k", use_responses_api=True)
    request = Request(Prompt("Count to ten."), max_tokens=1, temperature=0.5, logprobs=True)
    [reply] = ask_all(model, [request])
    assert (reply.completion_tokens, reply.tokens) == (1, ())


def test_another_models_name_stops_the_run(url):
    with pytest.raises(ModelSetupError, match="no such route or model"):
        ask(f"openai:other@{url}")
