"""Counts right and wrong verdicts on drafts whose wrong and right parts are labelled.

    python benchmarks/verdicts.py FILE [--model M] [--judge M] [--show]

A row has a `draft`, the substrings that are `wrong` and `right`, and perhaps a `query` and
`evidence`. Each is checked as by `cove check`. Replies are cached.
"""

import argparse
import asyncio
import json
import time
from collections import Counter
from pathlib import Path

import covegraph
from covegraph.models import CachedModel
from covegraph.text.sentences import sentence_spans


def verdicts_on(part, result):
    start = result["draft"].index(part)
    spans = ((claim["span"], claim) for claim in result["claims"] if claim["span"])
    return [claim for (a, b), claim in spans if a < start + len(part) and start < b]


def outcomes(row, result):
    for part in row["wrong"]:
        claims = verdicts_on(part, result)
        verdicts = {claim["verdict"] for claim in claims}
        if "inconsistent" in verdicts:
            yield "wrong", "refuted"
        elif any(claim["reason"] == "unsupported" for claim in claims):
            yield "wrong", "unsupported"
        else:
            yield (
                "wrong",
                "open" if verdicts - {"consistent"} else "confirmed" if claims else "unchecked",
            )
    for part in row["right"]:
        verdicts = {claim["verdict"] for claim in verdicts_on(part, result)}
        if part not in result["answer"]:
            yield "right", "lost or altered"
        else:
            yield "right", "confirmed" if verdicts == {"consistent"} else "kept"


def show(row, result, found):
    print(f"\n{row['id']} {[outcome for _, outcome in found]} {row['draft']!r}")
    for claim in result["claims"]:
        print(f"  {claim['verdict']} {claim['confidence']:.2f} {claim['statement']}")
        for finding in claim["findings"]:
            told = (v for key, v in finding.items() if key not in ("kind", "read", "source"))
            print("     ", *(f"{v:.2f}" if isinstance(v, float) else v[:160] for v in told))
    if result["answer"] != row["draft"]:
        print(f"  => {result['answer']!r}")


async def main(options):
    lines = Path(options.file).read_text("utf-8").splitlines()
    rows = list(map(json.loads, lines))[: options.limit]
    model = CachedModel(covegraph.connect(options.model))
    given = {"model": model, "judge": options.judge, "settings": {"unverified": "keep"}}
    graphs = {name: covegraph.load(name, **given) for name in ("gated", "grounded")}
    places = asyncio.Semaphore(options.concurrency)

    async def check(row):
        inputs = {key: row.get(key) for key in ("query", "draft", "evidence")}
        async with places:
            return await graphs["grounded" if row.get("evidence") else "gated"].ainvoke(inputs)

    began = time.perf_counter()
    results = await asyncio.gather(*map(check, rows))
    counts = Counter()
    for row, result in zip(rows, results, strict=True):
        counts.update(found := list(outcomes(row, result)))
        if options.show:
            show(row, result, found)
    for side in "wrong", "right":
        told = {outcome: n for (of, outcome), n in sorted(counts.items()) if of == side}
        print(f"{sum(told.values())} {side} parts: {told}")
    sentences = sum(len(sentence_spans(row["draft"], headings=True)) for row in rows)
    for key in "calls", "prompt_tokens":
        print(f"{key} a sentence: {sum(r['usage'][key] for r in results) / sentences:.1f}")
    print(f"{sentences} sentences, {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--model")
    parser.add_argument("--judge")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--concurrency", type=int, default=16, help="rows at once")
    parser.add_argument("--show", action="store_true", help="print every claim's findings")
    asyncio.run(main(parser.parse_args()))
