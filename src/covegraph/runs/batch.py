"""A file of questions in, a file of results out. Running it again finishes what is left."""

import asyncio
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from covegraph.models.loop import background_loop, run_sync
from covegraph.runs.batch_file import ResultFile
from covegraph.runs.batch_rows import Answered, Job, Questions, answer
from covegraph.runs.batch_setup import describe, rows_at_once
from covegraph.spec.compiler import load
from covegraph.spec.state import Compiled


def run_batch(
    source: str | Path,
    out: str | Path,
    *,
    concurrency: int | None = None,
    ray_workers: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Any,
) -> Counter[str]:
    """Answers every row of `source` that has no complete result in `out` yet.

    Args:
        concurrency: Rows at once. By default, enough to fill the server.
        ray_workers: Share the rows among this many workers on Ray Data.
        progress: Called with the rows done and their total, first before any is answered.
        options: Those of `covegraph.load`.

    Returns:
        How many rows were `kept` from earlier runs, and how many came out `complete`,
        `incomplete` or `failed`.
    """
    graph = load(**options)
    questions = Questions(Path(source))
    with ResultFile(Path(out), questions) as results:
        setup = run_sync(describe(graph, options.get("evidence")))
        tally = Counter(kept=results.resume(setup))
        progress(tally.total(), len(questions))
        jobs = (job for job in questions.jobs() if job.row not in results)
        width = concurrency or rows_at_once(graph)
        if ray_workers:
            from covegraph.runs.batch_ray import answer_on_ray

            answers = answer_on_ray(graph, jobs, width, ray_workers, options, setup)
        else:
            answers = _answer_here(graph, jobs, width)
        with closing(answers):
            for job, outcome in answers:
                results.add(job, outcome)
                tally[outcome["status"]] += 1
                progress(tally.total(), len(questions))
        results.tidy()
    return tally


def _answer_here(
    graph: Compiled, jobs: Iterable[Job], width: int
) -> Generator[Answered, None, None]:
    """Rows as they finish. They run on the clients' own loop, which saves a hop for each call."""
    waiting = iter(jobs)
    running: dict[Future[dict[str, Any]], Job] = {}
    finished: SimpleQueue[Future[dict[str, Any]]] = SimpleQueue()
    try:
        while True:
            for job in islice(waiting, width - len(running)):
                future = asyncio.run_coroutine_threadsafe(answer(graph, job), background_loop())
                running[future] = job
                future.add_done_callback(finished.put)
            if not running:
                return
            future = finished.get()
            yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()
