"""The framework's CPU for each model call. The model is in this process, and answers at once."""

import asyncio
import statistics
import time

import click

import covegraph
from benchmarks import simulated
from benchmarks.common import heading, row
from covegraph.models import Model, Reply, Request, Token


class Instant(Model):
    name = "instant"

    async def complete(self, request: Request) -> Reply:
        await asyncio.sleep(0)
        text = simulated.reply(request.prompt.text()).strip()
        return Reply(text, tokens=(Token(text, -0.1),))


def milliseconds(run, inputs: dict[str, str], claims: int) -> float:
    began = time.process_time()
    result = run(inputs)
    spent = time.process_time() - began
    simulated.verify(result)
    assert len(result["claims"]) == claims
    return 1000 * spent / result["usage"]["calls"]


@click.command(help=__doc__)
@click.option("--claims", "sizes", multiple=True, default=[10, 1000, 5000], show_default=True)
@click.option("--repeats", default=3, show_default=True)
def main(sizes: list[int], repeats: int) -> None:
    texts = [simulated.text(size // 2) for size in sizes]
    words = [len(text["draft"].split()) for text in texts]
    named = [f"{size:,} claims ({count:,} words)" for size, count in zip(sizes, words, strict=True)]
    heading("Graph", "Through", *named)
    for name in "gated", "factored":
        graph = covegraph.load(name, task="longform", model=Instant())
        graph.invoke(simulated.text(5))
        ways = {"invoke": graph.invoke, "ainvoke": lambda i, g=graph: asyncio.run(g.ainvoke(i))}
        for way, run in ways.items():
            medians = (
                statistics.median(milliseconds(run, text, size // 2 * 2) for _ in range(repeats))
                for size, text in zip(sizes, texts, strict=True)
            )
            row(f"`{name}`", f"`{way}`", *(f"{median:.2f} ms" for median in medians))


if __name__ == "__main__":
    main()
