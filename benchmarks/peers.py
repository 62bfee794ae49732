"""covegraph beside its peers on the embedded model, all checking the same fixed drafts.

FILE holds list questions, each with a `draft` and gold `answers`.
"""

import asyncio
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
WARM_UP = {"query": "Name some composers who were born in Hamburg.", "draft": "Johannes Brahms"}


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


def show(name: str, examples: list[Example], attempts: list[Attempt], ours: list[Attempt]) -> None:
    seconds, fastest = (median(each.seconds for each in runs) for runs in (attempts, ours))
    named = [
        any(mentions(question, item) for question in each.questions)
        for example, each in zip(examples, attempts, strict=True)
        for item in drafted(example)
    ]
    row(
        name,
        f"{seconds:.1f}",
        f"{seconds / fastest:.1f}x",
        f"{mean(each.calls for each in attempts):.1f}",
        f"{mean(len(each.questions) for each in attempts):.1f}",
        f"{sum(named)} of {len(named)}",
        *score(examples, [each.answer for each in attempts]),
    )


@click.command(help=__doc__)
@click.argument("file")
@click.option("--model", default="local:", show_default=True, help="An embedded model.")
@click.option("--limit", default=3, show_default=True, help="Questions.")
@click.option("--offset", default=0, help="Skip this many first.")
@click.option("--peer", "chosen", type=click.Choice(PEERS), multiple=True, default=list(PEERS))
@click.option("--max-tokens", default=256, show_default=True, help="Peers set no limit themselves.")
def main(
    file: str, model: str, limit: int, offset: int, chosen: list[str], max_tokens: int
) -> None:
    examples = read_examples(file, offset=offset, limit=limit)
    if not all(example.draft and example.gold for example in examples):
        raise click.BadParameter("every row needs a draft and answers.", param_hint="FILE")
    given = [{"query": example.query, "draft": example.draft} for example in examples]
    embedded = covegraph.connect(model)
    graph = covegraph.load(task="list", model=embedded)
    heading(
        "System", "Median seconds", "Against covegraph", "Calls", "Questions asked",
        "Draft items asked about", "Precision", "Right / wrong kept",
    )  # fmt: skip
    row("The draft", *["-"] * 5, *score(examples, [example.draft for example in examples]))
    graph.invoke(WARM_UP)
    ours = [attempt(graph, inputs) for inputs in given]
    show("covegraph, `gated`", examples, ours, ours)
    url, key = asyncio.run(embedded.endpoint())
    for name in chosen:
        package, label = PEERS[name]
        counts = [len(drafted(example)) if name == "as-many" else None for example in examples]
        with Peer(package, url, key, "list") as peer:
            peer.warm(WARM_UP)
            attempts = [peer.attempt(*job, max_tokens) for job in zip(given, counts, strict=True)]
            show(peer.name + label, examples, attempts, ours)


if __name__ == "__main__":
    main()
