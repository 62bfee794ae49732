"""The NLI judge: each way to ONNX gives transformers' own answers, and mistakes are explained."""

import asyncio
import json
import math
import os
import pickle
import shutil
import subprocess
import sys

import pytest

from covegraph.errors import ModelError, ModelSetupError
from covegraph.models import Prompt, Request, connect
from covegraph.models.embedded.nli.classifier import Classifier
from covegraph.models.embedded.nli.model import DEFAULT
from covegraph.models.loop import run_sync
from tests.asking import ask_all

pytestmark = pytest.mark.model

SMALL = (
    "cross-encoder/nli-deberta-v3-xsmall"  # whose labels are in another order than the default's
)
WORDS = {"entailment": "True", "contradiction": "False", "neutral": "Unknown"}
PAIRS = [
    ("The ferry leaves at noon.", "The ferry leaves at midnight."),
    ("Die Fähre fährt um zwölf. 渡轮中午出发。", "A ferry leaves."),
    # Past 128 tokens, distances share their rows.
    ("The ferry leaves at noon. " + "Gulls follow it across the bay. " * 28, "It leaves at noon."),
]


def judged(name, pairs=PAIRS):
    requests = [Request(Prompt(statement, source), max_tokens=0) for source, statement in pairs]
    return ask_all(connect(f"nli:{name}"), requests)


def logprobs_of_transformers(name):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    words = [WORDS[model.config.id2label[n]] for n in range(3)]
    with torch.no_grad():
        logits = [model(**tokenizer(*pair, return_tensors="pt")).logits[0] for pair in PAIRS]
    return [dict(zip(words, each.log_softmax(-1).tolist(), strict=True)) for each in logits]


def agrees(replies, expected, within=2e-3):
    return [reply.tokens[0].top for reply in replies] == [
        pytest.approx(top, abs=within) for top in expected
    ]


def test_a_converted_deberta_gives_the_logits_of_transformers():
    expected = logprobs_of_transformers(SMALL)

    assert agrees(judged(SMALL), expected)


@pytest.mark.parametrize(("name", "passes"), [(SMALL, 1), (DEFAULT, 6)])
def test_waiting_pairs_share_a_pass_unless_that_could_change_a_verdict(name, passes, monkeypatch):
    pairs = [
        ("The old ferry leaves at noon.", f"It leaves {when}.") for when in ("now", "at six")
    ] * 3
    alone = [judged(name, [pair])[0].tokens[0].top for pair in pairs]
    sizes, logprobs = [], Classifier.logprobs
    monkeypatch.setattr(Classifier, "logprobs", lambda c, b: sizes.append(len(b)) or logprobs(c, b))

    async def at_once():
        requests = [Request(Prompt(said, source), max_tokens=0) for source, said in pairs]
        return await asyncio.gather(*map(connect(f"nli:{name}").complete, requests))

    assert agrees(run_sync(at_once()), alone)
    assert (len(sizes), sum(sizes)) == (passes, 6)


def test_a_large_one_stays_close_to_them_in_8_bits():
    expected = logprobs_of_transformers(DEFAULT)

    assert agrees(judged(DEFAULT), expected, within=0.6)


def test_another_architecture_is_exported_and_a_publishers_file_is_used(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("onnxscript")
    tokenizer = transformers.AutoTokenizer.from_pretrained("dslim/bert-base-NER")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        num_attention_heads=2,
        initializer_range=0.5,
        id2label=dict(enumerate(WORDS)),
        **sizes,
    )
    for part in transformers.BertForSequenceClassification(config), tokenizer:
        part.save_pretrained(bert := tmp_path / "bert")
    expected = logprobs_of_transformers(bert)
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cache"))

    assert agrees(judged(bert), expected)

    published = shutil.copytree(
        bert, tmp_path / "published", ignore=lambda *_: ["model.safetensors"]
    )
    (published / "onnx").mkdir()
    for file in (tmp_path / "cache").glob("classifiers/*/model.onnx*"):
        shutil.copy(file, published / "onnx")
    assert agrees(judged(published), expected)


def test_converting_and_judging_need_no_torch(tmp_path):
    for module in "torch", "transformers":
        (tmp_path / f"{module}.py").write_text("raise ImportError")
    program = f"""
import covegraph
graph = covegraph.load("factscore", judge="nli:{SMALL}", settings={{"atomic": False}})
evidence = [{{"source": "notes", "text": "The ferry leaves at noon."}}]
result = graph.invoke({{"draft": "A ferry leaves. It never leaves.", "evidence": evidence}})
print(*(claim["verdict"] for claim in result["claims"]))
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "COVE_CACHE": str(tmp_path / "cache")}

    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)

    assert done.stdout.split() == [b"consistent", b"inconsistent"], done.stderr
    assert not (tmp_path / "cache/models").exists()


def test_a_run_loads_its_judge_while_it_drafts_but_does_not_download_it(tmp_path):
    judged(SMALL)
    program = f"""
import asyncio, sys, covegraph
from covegraph.models import Model, Reply

class Slow(Model):
    name = "slow"

    async def complete(self, request):
        for _ in range(int(sys.argv[1])):
            if "covegraph.models.embedded.nli.classifier" not in sys.modules:
                await asyncio.sleep(0.1)
        return Reply("Chat")

covegraph.load(model=Slow(), judge="nli:{SMALL}").invoke({{"query": "Good morning!"}})
print("covegraph.models.embedded.nli.classifier" in sys.modules)
"""

    def loads(tenths, **environment):
        command = [sys.executable, "-c", program, str(tenths)]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        assert done.stderr == ""
        return done.stdout.strip()

    assert loads(600) == "True"
    assert loads(10, COVE_CACHE=str(tmp_path)) == "False"
    assert not (tmp_path / "classifiers").exists()


def test_a_long_source_gives_way_and_a_long_statement_is_refused():
    filler = "Gulls follow it across the bay. " * 200

    [reply] = judged(SMALL, [(f"The ferry is red. {filler}", "The ferry is red.")])

    assert reply.prompt_tokens == 512
    assert sum(map(math.exp, reply.tokens[0].top.values())) == pytest.approx(1)
    with pytest.raises(ModelError, match="too long"):
        judged(SMALL, [("The ferry is red.", filler)])


def test_a_model_that_is_no_nli_classifier_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "moods").mkdir()
    (folder / "config.json").write_text(json.dumps({"id2label": {"0": "sad", "1": "glad"}}))
    (folder / "tokenizer.json").write_text("{}")

    with pytest.raises(ModelSetupError, match="moods: it has no 'entailment' label"):
        judged(folder)


def test_a_classifier_cannot_be_the_model_and_travels_by_name():
    with pytest.raises(ModelSetupError, match="Give it as --judge"):
        ask_all("nli", [Request(Prompt("Who wrote Dracula?"))])
    assert pickle.loads(pickle.dumps(connect("nli"))) is connect("nli")


def test_a_converted_smollm3_agrees_with_transformers(tmp_path):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    from covegraph.models.embedded.convert import convert

    torch.manual_seed(0)
    config = transformers.SmolLM3Config(
        vocab_size=49152,
        hidden_size=48,  # too odd to quantize, so the two must agree closely
        intermediate_size=48,
        num_hidden_layers=4,  # the fourth has no positions
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
        bos_token_id=1,
        eos_token_id=2,
        pad_token_id=2,
    )
    model = transformers.SmolLM3ForCausalLM(config)
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    for part in model, tokenizer:
        part.save_pretrained(tmp_path)
    text = "The ferry leaves at noon, and the gulls follow it across the"
    theirs = model(**tokenizer(text, return_tensors="pt")).logits[0, -1].log_softmax(-1)

    convert(tmp_path, tmp_path / "model.gguf")
    [ours] = ask_all(f"local:{tmp_path}/model.gguf", [Request(Prompt(text), 1, logprobs=True)])

    assert ours.tokens[0].text == tokenizer.decode(theirs.argmax())
    assert ours.tokens[0].logprob == pytest.approx(theirs.max().item(), abs=0.02)
