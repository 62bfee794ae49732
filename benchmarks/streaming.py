"""`cove serve` on the stand-in with a GPU's timing: how soon text arrives, and under load."""

import asyncio
import itertools
import time
from collections import Counter
from dataclasses import dataclass
from statistics import median

import aiohttp
import click
import psutil

from benchmarks import simulated
from benchmarks.common import heading, row, stand_in
from tests.serving import CHAT, asking, events_of, serving, text_of

SENTENCES = 10  # every fifth is wrong
# New names each time, so that no reply is shared and a mixed-up one shows.
_firsts = itertools.count(1000, 2 * SENTENCES)


@dataclass
class Heard:
    first: float  # seconds
    last: float
    is_right: bool
    error: str | None = None


async def ask(
    session: aiohttp.ClientSession, url: str, evidence: bool, stream: bool, size: int = SENTENCES
) -> Heard:
    query = simulated.prose_query(size, number := next(_firsts))
    right = simulated.corrected(simulated.text(size, number)["draft"])
    facts = [f"{fact}." for fact in right.removesuffix(".").split(". ")]
    body = asking(query, stream=stream, **({"evidence": facts} if evidence else {}))
    began, first, text, error = time.perf_counter(), None, "", None
    async with session.post(url + CHAT, json=body) as response:
        if not response.ok:
            error = f"HTTP {response.status}"
        elif not stream:
            text = (await response.json())["choices"][0]["message"]["content"]
        async for line in response.content:
            for event in events_of([line.decode().strip()]):
                text += text_of(event)
                error = event["error"]["message"] if "error" in event else error
                first = first or (time.perf_counter() - began if text else None)
    last = time.perf_counter() - began
    return Heard(first or last, last, text == right, error)


def client() -> aiohttp.ClientSession:
    no_limit = aiohttp.ClientTimeout(total=None)
    connector = aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(connector=connector, timeout=no_limit, read_bufsize=2**20)


async def latency(upstream: str, url: str, repeats: int, size: int) -> None:
    async def times(url: str, evidence: bool, stream: bool) -> tuple[float, float]:
        _, *heard = [await ask(session, url, evidence, stream, size) for _ in range(repeats + 1)]
        if url != upstream and not all(each.is_right for each in heard):
            raise SystemExit(f"A wrong answer is not worth timing: {heard}")
        return median(each.first for each in heard), median(each.last for each in heard)

    async with client() as session:
        _, unchecked = await times(upstream, False, True)
        for name, evidence in ("From memory", False), ("Against evidence", True):
            _, whole = await times(url, evidence, False)
            first, last = await times(url, evidence, True)
            sooner, later = f"{whole / first:.1f}x sooner", f"{last / unchecked - 1:.0%} later"
            shown = f"{first:.2f} s, {sooner}", f"{last:.2f} s, {later}"
            ending = "wrong" if size % 5 == 0 else "right"
            row(name, f"{size}, the last {ending}", f"{unchecked:.2f} s", f"{whole:.2f} s", *shown)


async def load(url: str, process: psutil.Process, streams: int, seconds: float) -> list[object]:
    outcomes, megabytes, end = Counter[str](), [], time.monotonic() + seconds

    async def keep_asking(evidence: bool) -> None:
        while time.monotonic() < end:
            heard = await ask(session, url, evidence, stream=True)
            outcomes["lost" if heard.error else "right" if heard.is_right else "wrong"] += 1

    async with client() as session:
        asking_all = asyncio.gather(*(keep_asking(n % 2 == 1) for n in range(streams)))
        for _ in range(5):
            await asyncio.sleep(seconds / 5)
            megabytes.append(round(process.memory_info().rss / 2**20))
        await asking_all
    return [*(outcomes[name] for name in ("right", "wrong", "lost")), str(megabytes)[1:-1]]


@click.command(help=__doc__)
@click.option("--repeats", default=5, show_default=True)
@click.option("--streams", default=200, show_default=True)
@click.option("--seconds", default=300, show_default=True, help="Of each load. 0 skips them.")
def main(repeats: int, streams: int, seconds: int) -> None:
    with stand_in("--gpu") as upstream, serving("--model", f"tgi:{upstream}") as cove:
        heading("Check", "Sentences", "Unchecked stream", "Whole answer", "First text", "Last text")
        for size in SENTENCES, SENTENCES + 2:
            asyncio.run(latency(upstream, cove.url, repeats, size))
    if seconds:
        print()
        heading("Calls that fail", "Right", "Wrong", "Lost", "Memory at each fifth, MB")
    for rate in (0, 0.2) if seconds else ():
        with (
            stand_in("--gpu", "--fault-rate", str(rate)) as upstream,
            serving("--model", f"tgi:{upstream}?timeout=10") as cove,
        ):
            process = psutil.Process(cove.process.pid)
            row(f"{rate:.0%}", *asyncio.run(load(cove.url, process, streams, seconds)))


if __name__ == "__main__":
    main()
