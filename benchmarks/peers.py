"""covegraph beside its peers on the embedded model, all checking the same fixed drafts.

For lists, FILE holds questions that each have a `draft` and gold `answers`. For prose, it holds a
question on each line, and the model drafts the answers first.
"""

import asyncio
from pathlib import Path
from statistics import mean, median

import click

import covegraph
from benchmarks.common import heading, row
from benchmarks.systems import PARALLEL, SEQUENTIAL, Attempt, Peer, attempt
from covegraph.evals.answers import Gold
from covegraph.evals.data import Example, read_examples
from covegraph.text.words import mentions

PEERS = {
    "lemmas": (PARALLEL, ", default"),
    "as-many": (PARALLEL, ", as many"),
    "sequential": (SEQUENTIAL, ""),
}
WARM_UP = {
    "list": {"query": "Name some composers who were born in Hamburg.", "draft": "Johannes Brahms"},
    "longform": {"query": "Who was Brahms?", "draft": "Brahms was a painter. He was born in 1833."},
}


def drafted(example: Example) -> list[str]:
    return Gold(example.gold, "list").items(example.draft)


def score(examples: list[Example], answers: list[str]) -> list[str]:
    """Precision of the draft's items that each answer still names, so prose is no handicap."""
    kept = [
        item in Gold(example.gold, "list")
        for example, answer in zip(examples, answers, strict=True)
        for item in drafted(example)
        if mentions(answer, item)
    ]
    return [f"{mean(kept):.2f}" if kept else "-", f"{sum(kept)} / {len(kept) - sum(kept)}"]


def accuracy(examples: list[Example], attempts: list[Attempt]) -> list[str]:
    named = [
        any(mentions(question, item) for question in each.questions)
        for example, each in zip(examples, attempts, strict=True)
        for item in drafted(example)
    ]
    return [f"{sum(named)} of {len(named)}", *score(examples, [each.answer for each in attempts])]


def show(name: str, examples: list[Example], attempts: list[Attempt], ours: list[Attempt]) -> None:
    if not any(each.questions for each in attempts):
        raise SystemExit(f"{name} asked no question, so its time says nothing.")
    seconds, fastest = (median(each.seconds for each in runs) for runs in (attempts, ours))
    row(
        name,
        f"{seconds:.1f}",
        f"{seconds / fastest:.1f}x",
        f"{mean(each.calls for each in attempts):.1f}",
        f"{mean(len(each.questions) for each in attempts):.1f}",
        *(accuracy(examples, attempts) if examples else []),
    )


@click.command(help=__doc__)
@click.argument("file")
@click.option("--task", type=click.Choice(WARM_UP), default="list", show_default=True)
@click.option("--model", default="local:", show_default=True, help="An embedded model.")
@click.option("--limit", default=3, show_default=True, help="Questions.")
@click.option("--offset", default=0, help="Skip this many first.")
@click.option("--peer", "chosen", type=click.Choice(PEERS), multiple=True, default=list(PEERS))
@click.option("--max-tokens", default=256, show_default=True, help="Peers set no limit themselves.")
def main(
    file: str, task: str, model: str, limit: int, offset: int, chosen: list[str], max_tokens: int
) -> None:
    embedded, examples = covegraph.connect(model), []
    columns = ["System", "Median seconds", "Against covegraph", "Calls", "Questions asked"]
    if task == "list":
        examples = read_examples(file, offset=offset, limit=limit)
        if not all(example.draft and example.gold for example in examples):
            raise click.BadParameter("every row needs a draft and answers.", param_hint="FILE")
        given = [{"query": example.query, "draft": example.draft} for example in examples]
        heading(*columns, "Draft items asked about", "Precision", "Right / wrong kept")
        row("The draft", *["-"] * 5, *score(examples, [example.draft for example in examples]))
    else:
        drafter = covegraph.load("baseline", task=task, model=embedded)
        queries = Path(file).read_text("utf-8").splitlines()[offset : offset + limit]
        given = [{"query": q, "draft": drafter.invoke({"query": q})["draft"]} for q in queries]
        heading(*columns)
    graph = covegraph.load(task=task, model=embedded)
    graph.invoke(WARM_UP[task])
    ours = [attempt(graph, inputs) for inputs in given]
    show("covegraph, `gated`", examples, ours, ours)
    url, key = asyncio.run(embedded.endpoint())
    for name in chosen:
        package, label = PEERS[name]
        counts = [len(each.questions) if name == "as-many" else None for each in ours]
        with Peer(package, url, key, task) as peer:
            peer.warm(WARM_UP[task])
            attempts = [peer.attempt(*job, max_tokens) for job in zip(given, counts, strict=True)]
            show(peer.name + label, examples, attempts, ours)


if __name__ == "__main__":
    main()
