"""Seconds to check a small and a large text each way, on the stand-in with a GPU's timing."""

import asyncio
import itertools
import tempfile
import time
from pathlib import Path

import click
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel

import covegraph
from benchmarks import simulated
from benchmarks.common import cove, heading, row, stand_in
from covegraph.agents import CoveMiddleware
from covegraph.cli import REFUTED
from tests.serving import serving


def timed(work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def through_command(model: str, inputs: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        path.write_text(inputs["draft"])
        options = "--query", inputs["query"], "--model", model
        return cove("check", path, *options, statuses=(0, REFUTED), COVE_RUNS=folder).seconds


def through_invoke(model: str, inputs: dict[str, str]) -> float:
    graph = covegraph.load(model=model)
    return timed(lambda: graph.invoke(inputs))


def through_ainvoke(model: str, inputs: dict[str, str]) -> float:
    graph = covegraph.load(model=model)
    return timed(lambda: asyncio.run(graph.ainvoke(inputs)))


def through_middleware(model: str, inputs: dict[str, str]) -> float:
    drafter = FakeListChatModel(responses=[inputs["draft"]])
    agent = create_agent(drafter, middleware=[CoveMiddleware(model)])
    return timed(lambda: agent.invoke({"messages": [("user", inputs["query"])]}))


def through_stream(model: str, inputs: dict[str, str]) -> float:
    graph = covegraph.load(model=model)
    return timed(lambda: list(graph.stream(inputs, stream_mode="messages")))


def through_server(model: str, inputs: dict[str, str]) -> float:
    with serving("--model", model) as server:

        def check(given: dict[str, str]) -> None:
            body = {"text": given["draft"], "query": given["query"]}
            server.post("/v1/check", json=body).raise_for_status()

        check(simulated.text(1))
        return timed(lambda: check(inputs))


WAYS = {
    "`cove check`, with start-up": through_command,
    "`invoke`": through_invoke,
    "`ainvoke`": through_ainvoke,
    "`stream`": through_stream,
    "Agent middleware": through_middleware,
    "`/v1/check`": through_server,
}


@click.command(help=__doc__)
@click.option("--sentences", "sizes", multiple=True, default=[2, 200], show_default=True)
def main(sizes: list[int]) -> None:
    heading("Through", *(f"{size:,} sentences" for size in sizes))
    firsts = itertools.count(0, max(sizes) + 1)  # new names each time, so the server caches none
    with stand_in("--gpu") as url:
        simulated.verify(covegraph.load(model=f"tgi:{url}").invoke(simulated.text(1, next(firsts))))
        for name, way in WAYS.items():
            way(f"tgi:{url}", simulated.text(1, next(firsts)))
            times = (way(f"tgi:{url}", simulated.text(size, next(firsts))) for size in sizes)
            row(name, *(f"{seconds:.2f} s" for seconds in times))


if __name__ == "__main__":
    main()
