"""Time the pages of a large run, eval and batch: python benchmarks/viewer.py

The records are synthetic, with few-shot prompts of about 2,000 characters. Fails above 2 s.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from screenshot import chromium

from covegraph import viewer
from covegraph.evals.report import Outcome, Question, Report, Summary
from covegraph.runs import store
from covegraph.runs.trace import Call, Trace
from covegraph.runtime.outline import outline
from covegraph.spec.checking import check

SIZE, ROWS, TARGET_SECONDS = 500, 10_000, 2.0
EXAMPLES = "".join(f"Q: Example {n}? {'Some words. ' * 20}\nA: An answer.\n\n" for n in range(8))
ABOUT = {"created": "2025-01-01T00:00:00Z", "model": "synthetic"}
OUTLINE = outline(check("factored"))
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def run(size: int, first: int = 0) -> Trace:
    draft, answer, claims, calls = "", "", [], []
    for n in range(first, first + size):
        text, question = f"Person {n} was born in Town {n}.", f"Where was Person {n} born?"
        claim = dict.fromkeys(["correction", "note"]) | {
            "text": text,
            "span": [len(draft), len(draft) + len(text)],
            "value": f"Town {n}",
            "question": question,
            "answer": "A town",
            "citations": [],
            "confidence": 0.5,
            "verdict": "consistent" if n % 3 else "inconsistent",
        }
        answered = {"kind": "answer", "question": question, "text": "A town", "calls": [f"{n}.1"]}
        claims.append(claim | {"findings": [answered], "calls": [f"{n}.0"]})
        draft += f"{text} "
        answer += f"{text} " if n % 3 else ""
        for start, (node, given) in enumerate([("checks", text), ("answers.reply", question)]):
            prompt = f"{EXAMPLES}Q: {given}\nA:"
            place = {
                "id": f"{n}.{start}",
                "node": node,
                "branch": [n],
                "start": start,
                "end": start + 1,
            }
            calls.append(Call(**place, blind=bool(start), model="m", prompt=prompt, reply="A town"))
    usage = {"calls": len(calls), "prompt_tokens": 0, "completion_tokens": 0}
    result = {"answer": answer, "draft": draft, "task": "longform", "claims": claims}
    result |= {"unchecked": [], "status": "complete", "usage": usage}
    return Trace(
        **ABOUT, graph="factored", outline=OUTLINE, query="Who?", result=result, calls=calls
    )


def report(size: int) -> Report:
    def outcome(n: int) -> Outcome:
        trace = run(5, first=5 * n)
        answer = trace.result["answer"]
        scored = {"right": ["a", "b"], "wrong": ["c"], "counts": {"right": 2, "given": 3}}
        return Outcome(**scored, answer=answer, score=0.5, trace=trace)

    graphs = ["factored", "gated"]
    return Report(
        **ABOUT,
        data="synthetic",
        scoring="list",
        headline="precision",
        summaries=[Summary(graph=graph, metrics={"precision": 0.5}) for graph in graphs],
        questions=[
            Question(id=str(n), query=f"Who {n}?", outcomes=dict.fromkeys(graphs, outcome(n)))
            for n in range(size)
        ],
    )


def batch(size: int, path: Path) -> Path:
    rows = (
        {"cove": {"version": 1, "row": n + 1}, "question": f"Who {n}?", **run(5, 5 * n).result}
        for n in range(size)
    )
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path


def main() -> None:
    slowest = 0.0
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        os.environ["COVE_RUNS"] = folder
        sources = {
            f"{SIZE} claims": store.save(run(SIZE)),
            f"{SIZE} questions": store.save(report(SIZE)),
            f"{ROWS} rows": batch(ROWS, Path(folder, "results.jsonl")),
        }
        for name, source in sources.items():
            path, page = source.with_suffix(".html"), browser.new_page()
            began = time.perf_counter()
            path.write_text(viewer.html(viewer.open_saved(source)), encoding="utf-8")
            written = time.perf_counter()
            page.goto(path.as_uri())
            page.wait_for_selector("h1")
            page.evaluate(PAINTED)
            opening = time.perf_counter() - written
            slowest = max(slowest, opening)
            print(
                f"{name}: saved {source.stat().st_size / 1e6:.1f} MB, "
                f"page {path.stat().st_size / 1e6:.1f} MB, "
                f"written in {written - began:.2f} s, opened in {opening:.2f} s"
            )
    sys.exit(slowest > TARGET_SECONDS)


if __name__ == "__main__":
    main()
