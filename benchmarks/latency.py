"""Latency of one long answer on the stand-in with a GPU's timing: peers, and the critical path."""

import asyncio
import itertools
from statistics import median

import click

import covegraph
from benchmarks import simulated
from benchmarks.common import heading, row, stand_in
from benchmarks.systems import PARALLEL, SEQUENTIAL, Attempt, Peer, attempt
from covegraph.runs.trace import Call, Trace


def waits_for(call: Call, earlier: Call) -> bool:
    """The branches of one map owe each other nothing."""
    same_map = call.node.partition(".")[0] == earlier.node.partition(".")[0]
    return earlier.end <= call.start and (not same_map or call.branch[:1] == earlier.branch[:1])


def critical_path(trace: Trace) -> float:
    """The most request time along any chain of calls in which each had to wait for the last."""
    chains: list[tuple[Call, float]] = []
    for call in trace.calls:
        before = (seconds for earlier, seconds in chains if waits_for(call, earlier))
        chains.append((call, max(before, default=0) + call.seconds))
    return max(seconds for _, seconds in chains)


def show(name: str, attempts: list[Attempt], ours: list[Attempt]) -> None:
    seconds, fastest = (median(each.seconds for each in runs) for runs in (attempts, ours))
    last = attempts[-1]
    row(name, f"{seconds:.2f}", f"{seconds / fastest:.1f}x", last.calls, len(last.questions))


@click.command(help=__doc__)
@click.option("--sentences", default=10, show_default=True)
@click.option("--repeats", default=3, show_default=True)
@click.option("--peers/--no-peers", default=True)
def main(sentences: int, repeats: int, peers: bool) -> None:
    # New names each time, so that the server has cached only the fixed start of each prompt.
    firsts = itertools.count(1000, sentences + 1)
    warm_up, *texts = (simulated.text(sentences, next(firsts)) for _ in range(repeats + 1))
    with stand_in("--gpu") as url:
        graph = covegraph.load(task="longform", model=f"tgi:{url}")
        simulated.verify(graph.invoke(warm_up))
        ours = [attempt(graph, text) for text in texts]
        heading("System", "Seconds", "Against covegraph", "Calls", "Claims checked")
        show("covegraph, `gated`", ours, ours)
        if peers:
            with Peer(PARALLEL, f"{url}/v1", "", "longform") as peer:
                peer.warm(warm_up)
                show(f"{peer.name}, default", [peer.attempt(text) for text in texts], ours)
                count = len(ours[-1].questions)
                show(f"{peer.name}, as many", [peer.attempt(text, count) for text in texts], ours)
            with Peer(SEQUENTIAL, f"{url}/v1", "", "longform") as peer:
                peer.warm(warm_up)
                show(peer.name, [peer.attempt(text) for text in texts], ours)
        print()
        heading("Branches", "Seconds", "Critical path", "Over it")
        for name, slow in ("Even", False), ("One slow plan, and another's slow answer", True):
            inputs = (simulated.text(sentences, next(firsts), slow) for _ in range(repeats))
            traces = [asyncio.run(covegraph.record(graph, each)) for each in inputs]
            seconds, path = median(t.seconds for t in traces), median(map(critical_path, traces))
            row(name, f"{seconds:.2f}", f"{path:.2f}", f"{seconds / path - 1:.0%}")


if __name__ == "__main__":
    main()
