"""How fast and how well `grounded` and other systems flag answers that their evidence lacks.

FILE holds rows with an `id`, a `question`, the answer's `text`, its `contexts`, and the `spans` of
its faults. Each system takes one row at a time, with no reply cache, after one uncounted row.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import click

import covegraph
from benchmarks.common import ROOT, heading, row
from covegraph.models.embedded.nli.classifier import MAX_TOKENS
from covegraph.models.embedded.nli.model import DEFAULT
from covegraph.models.embedded.threads import threads
from covegraph.text.sentences import sentence_spans

RAGAS = "0.4.3"
# ragas imports a module that later releases of langchain-community lack.
RAGAS_PACKAGES = [f"ragas=={RAGAS}", "langchain-community<0.4.2"]
# A truth, a falsehood and small talk, so that each model is loaded and has read its prompts.
WARM_UP = {
    "question": "When is the museum open?",
    "text": "The museum opens at 9:00. It closes at 20:00. Enjoy your visit!",
    "contexts": ["The museum opens at 9:00 and closes at 17:00."],
}


def grounded_run():
    graph = covegraph.load("grounded", settings={"unverified": "keep", "correct": False})

    def run(example):
        evidence = [{"source": str(n), "text": text} for n, text in enumerate(example["contexts"])]
        inputs = {"query": example["question"], "draft": example["text"], "evidence": evidence}
        return graph.invoke(inputs)

    return run


@contextmanager
def grounded():
    run = grounded_run()

    def check(example):
        began = time.perf_counter()
        result = run(example)
        return {
            "seconds": time.perf_counter() - began,
            "flagged": result["flagged"],
            "score": result["score"],
            "failure": "incomplete" if result["status"] == "incomplete" else None,
        }

    yield check


def with_contexts(example):
    text, source = example["text"], "\n".join(example["contexts"])
    return [(source, text[start:end]) for start, end in sentence_spans(text)]


def with_passages(result):
    """Each claim for which `grounded` read passages, after those passages."""
    pairs = []
    for claim in result["claims"]:
        passages = [each["text"] for each in claim["findings"] if each["kind"] == "passage"]
        if passages:
            pairs.append(("\n".join(dict.fromkeys(passages)), claim["statement"]))
    return pairs


@contextmanager
def classifier(pairs_of):
    """Pairs go one by one, since on a CPU a batch gains little and pays for its padding."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    if threads() > 0:
        torch.set_num_threads(threads())
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT)
    model = AutoModelForSequenceClassification.from_pretrained(DEFAULT, dtype=torch.float32)
    entailment = model.config.label2id["entailment"]

    @torch.inference_mode()
    def chances(pair):
        given = tokenizer(*pair, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        return model(**given).logits[0].softmax(-1)

    def check(example):
        pairs = pairs_of(example)
        began = time.perf_counter()
        judged = [chances(pair) for pair in pairs]
        return {
            "seconds": time.perf_counter() - began,
            "flagged": any(each.argmax() != entailment for each in judged),
            "score": min((each[entailment].item() for each in judged), default=None),
        }

    yield check


def passage_classifier():
    run = grounded_run()
    return classifier(lambda example: with_passages(run(example)))


def install(folder, *packages):
    """The Python of an environment, which is made on first use."""
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        ready.touch()
    return python


@contextmanager
def in_process(python, **environment):
    script = Path(__file__).with_name("detecting_process.py")
    with subprocess.Popen(
        [python, "-I", "-W", "ignore", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
    ) as process:

        def check(example):
            print(json.dumps(example), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                sys.exit("ragas failed.")
            return json.loads(line)

        try:
            yield check
        finally:
            process.kill()


def ragas():
    python = install(ROOT / ".venv-peers" / f"ragas-{RAGAS}", *RAGAS_PACKAGES)
    url, key = asyncio.run(covegraph.connect("local:").endpoint())
    server = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": key, "no_proxy": "127.0.0.1"}
    return in_process(python, RAGAS_DO_NOT_TRACK="true", **server)


def quality(examples, results):
    """F1 and balanced accuracy of flagging, where an answer with any span is faulty."""
    flags = {True: [], False: []}
    for example, result in zip(examples, results, strict=True):
        flags[bool(example["spans"])].append(result["flagged"])
    faulty, sound = flags[True], flags[False]
    f1 = 2 * sum(faulty) / (len(faulty) + sum(faulty) + sum(sound)) if faulty else None
    balanced = (mean(faulty) + 1 - mean(sound)) / 2 if faulty and sound else None
    return figure(f1), figure(balanced)


def figure(value):
    return "-" if value is None else f"{value:.3f}"


def describe(name, example, result):
    said = [
        name,
        example["id"],
        "faulty" if example["spans"] else "sound",
        "flagged" if result["flagged"] else "passed",
        figure(result.get("score")),
        f"{result['seconds']:.2f} s",
        result.get("failure") or "",
    ]
    print(*said, sep="\t", flush=True)


SYSTEMS = {
    "grounded": grounded,
    "transformers": lambda: classifier(with_contexts),
    "transformers-passages": passage_classifier,
    "ragas": ragas,
}


@click.command(help=__doc__)
@click.argument("file", type=click.File(encoding="utf-8"))
@click.option("--limit", type=click.IntRange(1), help="Rows. By default, all.")
@click.option("--systems", default="grounded", show_default=True, help=f"Of {', '.join(SYSTEMS)}.")
@click.option("--show", is_flag=True, help="Print each row's flag, score and seconds.")
def main(file, limit, systems, show):
    names = [name.strip() for name in systems.split(",")]
    if unknown := [name for name in names if name not in SYSTEMS]:
        raise click.BadParameter(f"there is no '{unknown[0]}'.", param_hint="--systems")
    examples = [json.loads(line) for line in file if line.strip()][:limit]
    if not examples:
        raise click.BadParameter("it has no rows.", param_hint="FILE")
    for name in names:
        results = []
        with SYSTEMS[name]() as check:
            check(WARM_UP)
            for example in examples:
                results.append(check(example))
                if show:
                    describe(name, example, results[-1])
        if show or name == names[0]:
            heading("System", "Rows", "Failed", "Seconds an answer", "F1", "Balanced accuracy")
        failed = sum(bool(each.get("failure")) for each in results)
        seconds = mean(each["seconds"] for each in results)
        row(name, len(results), failed, f"{seconds:.2f}", *quality(examples, results))


if __name__ == "__main__":
    main()
