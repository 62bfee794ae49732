"""The embedded engine, with a real small model."""

import asyncio
import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import huggingface_hub.constants  # noqa: F401  (reads HF_ENDPOINT once, before `hub` sets it)
import pytest

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models import CachedModel, Prompt, Request, connect
from covegraph.models.embedded import engine as engine_module
from covegraph.models.embedded import slots
from covegraph.models.embedded.weights import locate
from tests.asking import ask, ask_all, assert_streams
from tests.processes import LOOPBACK_ONLY, python
from tests.small_model import REPO, capital
from tests.standin import StandIn
from tests.waiting import until, wait_for

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def gguf():
    return asyncio.run(locate(REPO))


@pytest.fixture(scope="module")
def base_gguf(gguf, tmp_path_factory):
    path = tmp_path_factory.mktemp("base") / "base.gguf"
    path.write_bytes(gguf.read_bytes().replace(b".chat_template", b".none_template"))
    yield path
    path.unlink()


@pytest.fixture
def fresh(gguf, tmp_path, monkeypatch):
    """Makes models that each have a new engine, and share an empty cache."""
    monkeypatch.setenv("COVE_CACHE", str(tmp_path))
    models = []

    def make():
        link = tmp_path / f"{len(models)}.gguf"
        link.symlink_to(gguf)
        models.append(connect(f"local:{link}"))
        return models[-1]

    return make


@pytest.fixture(autouse=True)
def workers(monkeypatch):
    """The engines that this test starts, which end with it."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # on a busy machine, more threads are far slower
    started, start = [], engine_module.Worker

    def record(*args, **kwargs):
        started.append(start(*args, **kwargs))
        return started[-1]

    monkeypatch.setattr(engine_module, "Worker", record)
    yield started
    for worker in started:
        worker.stop()


@pytest.fixture
def computed(monkeypatch):
    """How many prompt tokens llama.cpp says it computed, call by call."""
    counts, post = [], engine_module.Engine.post

    async def counting(self, route, body=None):
        result = await post(self, route, body)
        counts.extend([result["timings"]["prompt_n"]] if route == "/completion" else [])
        return result

    monkeypatch.setattr(engine_module.Engine, "post", counting)
    return counts


@pytest.mark.parametrize("chat", [False, True])
def test_a_prefix_is_computed_once_ever(fresh, computed, chat):
    requests = [capital(c, i, chat) for c in ("France", "Japan", "Italy") for i in ("One.", "Two.")]
    replies = ask_all(fresh(), requests)
    assert "Paris" in replies[0].text
    assert "".join(token.text for token in replies[0].tokens) == replies[0].text
    assert len(replies[0].tokens[0].top) == 5
    assert sum(count > 24 for count in computed) == 2

    computed.clear()
    assert [r.text for r in ask_all(fresh(), requests)] == [r.text for r in replies]
    assert max(computed) < 24


def test_saved_prefixes_are_bounded_and_a_damaged_one_is_computed_again(
    fresh, tmp_path, monkeypatch
):
    ask_all(fresh(), [capital("France")])
    [saved] = (tmp_path / "prefixes").iterdir()
    size = saved.stat().st_size
    os.truncate(saved, size // 2)
    model = fresh()
    assert ask_all(model, [capital("France")])[0].text == " Paris"
    assert saved.stat().st_size == size

    monkeypatch.setattr(slots, "DISK_BYTES", size * 1.5)
    ask_all(model, [capital("France", "Another.")])
    assert len(list(saved.parent.iterdir())) == 1
    assert not saved.exists()


def test_prompts_that_do_not_fit_together_take_turns(fresh, monkeypatch):
    monkeypatch.setattr(engine_module, "CONTEXT", 256)
    model = fresh()
    requests = [Request(Prompt(f"{n}:" + " word" * 150), max_tokens=2) for n in range(4)]
    assert all(reply.prompt_tokens > 150 for reply in ask_all(model, requests))
    with pytest.raises(ModelError, match=r"too long.*300 tokens, and the context holds 256"):
        ask(model, " word" * 300)


@pytest.mark.parametrize("chat", [False, True])
def test_it_streams_and_so_does_its_server_by_another_name(fresh, chat):
    request = Request(Prompt("Count from one to ten.", chat=chat), max_tokens=6)
    model = fresh()
    assert_streams(model, request)
    url, key = asyncio.run(model.endpoint())
    assert_streams(connect(f"openai:{url}", key=key), request)


def test_a_cached_reply_starts_no_engine(fresh, tmp_path, workers):
    replies = [ask(CachedModel(fresh(), tmp_path / "replies"), max_tokens=2) for _ in "12"]
    assert ([reply.cached for reply in replies], len(workers)) == ([False, True], 1)


def test_the_engine_is_started_again_if_it_dies(fresh, workers):
    model = fresh()
    ask(model, max_tokens=1)
    workers[0].stop()
    assert ask_all(model, [capital("France")])[0].text == " Paris"


def test_a_file_that_is_replaced_gets_its_own_cache_keys_once_it_runs(
    fresh, base_gguf, tmp_path, workers
):
    model = CachedModel(fresh(), tmp_path / "replies")
    before = ask(model, "One", max_tokens=1)
    (tmp_path / "0.gguf").unlink()
    (tmp_path / "0.gguf").write_bytes(base_gguf.read_bytes() + bytes(32))
    still = ask(model, "Two", max_tokens=1)
    workers[0].stop()
    assert before.identity == still.identity != ask(model, "Three", max_tokens=1).identity
    assert not ask(model, "One", max_tokens=1).cached


def test_a_file_with_no_chat_template_gets_raw_text(base_gguf):
    model = connect(f"local:{base_gguf}")
    url, key = asyncio.run(model.endpoint())
    for each in (model, connect(f"openai:{url}", key=key)):
        [reply] = ask_all(each, [capital("France", chat=True)])
        assert (reply.text, reply.chat) == (" Paris", False)
    with pytest.raises(ModelSetupError, match="no chat template"):
        ask(f"local:{base_gguf}?mode=chat")


def test_a_processor_without_avx2_is_named_as_the_cause(fresh, tmp_path, workers, monkeypatch):
    model = fresh()
    ask(model, max_tokens=1)
    workers[0]._process.send_signal(signal.SIGILL)
    wait_for(lambda: not workers[0].alive)
    with pytest.raises(ModelSetupError, match="AVX2"):
        ask(model, max_tokens=1)

    (tmp_path / "xllamacpp.py").write_text("import signal; signal.raise_signal(signal.SIGILL)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(ModelSetupError, match="AVX2"):
        ask(fresh())


def test_openai_works_on_a_real_llama_cpp_server_that_needs_its_key(fresh):
    url, key = asyncio.run(fresh().endpoint())
    assert url.startswith("http://127.0.0.1:")
    with pytest.raises(HTTPError, match="401"):
        urlopen(f"{url}/completions", b"{}")
    model = connect(f"openai:{url}", key=key)
    raw, chat = ask_all(model, [capital("France"), capital("France", chat=True)])
    assert (raw.text, raw.chat, len(raw.tokens[0].top)) == (" Paris", False, 5)
    assert "Paris" in chat.text
    assert chat.chat and chat.tokens
    with pytest.raises(ModelError, match="too long"):
        ask(model, " word" * 9000)


def test_tgi_works_with_a_real_model_behind_the_stand_in(fresh):
    model = fresh()

    async def generate(prompt):
        reply = await model.complete(Request(Prompt(prompt), max_tokens=12, logprobs=True))
        return [(token.text, token.logprob, token.top) for token in reply.tokens]

    with StandIn(generate) as server:
        replies = ask_all(f"tgi:{server.url}", [capital("France"), capital("Japan")])
    assert [reply.text for reply in replies] == [" Paris", " Tokyo"]
    assert [token.text for token in replies[0].tokens] == [" Paris"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_the_engine_is_offline_quiet_and_ends_with_its_process(gguf, tmp_path, ending):
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY)  # so that it binds the engine too
    script = f"""
import asyncio, signal
from covegraph.models import *
signal.signal(signal.SIGINT, signal.default_int_handler)
async def main():
    model = connect("local:{REPO}")
    await model.complete(Request(Prompt("Hello"), max_tokens=1))
    print((await model.endpoint())[0], flush=True)
    await model.complete(Request(Prompt(" word" * 8000)))
try:
    asyncio.run(main())
except KeyboardInterrupt:
    pass
"""
    env, pipe = os.environ | {"PYTHONPATH": str(tmp_path)}, subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", script], env=env, stdout=pipe, stderr=pipe
    ) as host:
        port = urlsplit(host.stdout.readline().decode()).port
        host.send_signal(ending)
        assert host.communicate(timeout=20) == (b"", b"")

    def closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0

    asyncio.run(until(closed))


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no such file"), (b"text", "not a GGUF file"), (b"GGUF cut", "cannot load it")],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    if content:
        (tmp_path / "m.gguf").write_bytes(content)
    with pytest.raises(ModelSetupError, match=message):
        ask(f"local:{tmp_path / 'm.gguf'}")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A stand-in for the Hub. It serves `hub.files` as owner/repo and notes `hub.downloads`."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rpartition("/")[2]
            listing = [{"type": "file", "path": n, "size": 1, "oid": n} for n in server.files]
            body = json.dumps(listing).encode() if "/tree/" in self.path else server.files.get(name)
            found = "owner/repo" in self.path and body is not None
            self.send_response(200 if found else 404)
            self.send_header("X-Error-Code", "" if found else "RepoNotFound")
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha1(body or b"").hexdigest())
            self.send_header("Content-Length", str(len(body) if found else 0))
            self.end_headers()
            if found and self.command == "GET":
                server.downloads.extend([name] if name in server.files else [])
                self.wfile.write(body)

        do_GET = do_HEAD

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.downloads = {}, []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cove"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_two_processes_download_a_hub_gguf_once(hub):
    hub.files = {"m-f16.gguf": b"GGUF large", "m-Q8_0.gguf": b"GGUF good"}
    script = "import asyncio, covegraph.models as m; print(asyncio.run(m.connect().identity()))"
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: python(script, COVE_MODEL="local:owner/repo"), "12")
    assert first.stdout == second.stdout
    assert hub.downloads == ["m-Q8_0.gguf"]


def test_a_model_that_cannot_be_used_is_refused_before_its_weights_are_fetched(hub):
    hub.files = {
        "config.json": b'{"model_type": "gpt2"}',
        "tokenizer.json": b"",
        "model.safetensors": b"",
    }
    with pytest.raises(ModelSetupError, match="its architecture is gpt2"):
        ask("local:owner/repo")
    with pytest.raises(ModelSetupError, match="no such model"):
        ask("local:owner/other")
    assert hub.downloads == ["config.json"]


def test_a_converted_llama_3_agrees_with_the_pipeline_that_it_came_from(hub, tmp_path):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    from langchain_huggingface import ChatHuggingFace, HuggingFacePipeline

    torch.manual_seed(0)
    scaling = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
    config = transformers.LlamaConfig(
        vocab_size=49152,
        hidden_size=48,  # too odd to quantize, so the two must agree closely
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
        rope_parameters={
            "rope_type": "llama3",
            "rope_theta": 500.0,
            "original_max_position_embeddings": 32,
            **scaling,
        },
    )
    model = transformers.LlamaForCausalLM(config)
    tokenizer = transformers.AutoTokenizer.from_pretrained(REPO)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "llama")
    hub.files = {file.name: file.read_bytes() for file in (tmp_path / "llama").iterdir()}
    pipeline = transformers.pipeline("text-generation", model=model, tokenizer=tokenizer)
    llm = HuggingFacePipeline(pipeline=pipeline)

    for original, chat in [(llm, False), (ChatHuggingFace(llm=llm, tokenizer=tokenizer), True)]:
        [theirs] = ask_all(original, [capital("France")])
        [ours] = ask_all("local:owner/repo?timeout=99", [capital("France", chat=chat)])
        assert (ours.prompt_tokens, ours.chat) == (theirs.prompt_tokens, theirs.chat)
        assert ours.tokens[0].text == theirs.tokens[0].text
        assert ours.tokens[0].logprob == pytest.approx(theirs.tokens[0].logprob, abs=0.02)

    whole = ask(llm, max_tokens=8, logprobs=True)
    stopped = ask(llm, max_tokens=8, stop=(whole.tokens[2].text,))
    assert stopped.text == whole.tokens[0].text + whole.tokens[1].text
    assert (whole.finish, stopped.finish, stopped.completion_tokens) == ("length", "stop", 3)

    tokenizer.chat_template = None
    [base] = ask_all(ChatHuggingFace(llm=llm, tokenizer=tokenizer), [capital("France", chat=True)])
    assert (base.text, base.chat) == (ask_all(llm, [capital("France")])[0].text, False)
    assert not asyncio.run(connect(llm).is_identified())
