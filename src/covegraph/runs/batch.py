"""A file of questions in, a file of results out. Running it again finishes what is left."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Future
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from covegraph.errors import InputError
from covegraph.models.loop import background_loop, run_sync
from covegraph.runs.batch_columns import notes, refuse_doubt
from covegraph.runs.batch_file import ResultFile
from covegraph.runs.batch_rows import Answered, Job, Questions, answer
from covegraph.runs.batch_setup import (
    describe,
    models_by_weights,
    refuse_another_model,
    rows_at_once,
)
from covegraph.runs.columns import Columns
from covegraph.runtime.compiler import load
from covegraph.runtime.loaded import origin
from covegraph.runtime.state import Compiled

_log = logging.getLogger("covegraph")


def run_batch(
    source: str | Path,
    out: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    gating: bool = False,
    concurrency: int | None = None,
    ray_workers: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    notify: Callable[[str], None] = _log.warning,
    **options: Any,
) -> Counter[str]:
    """Answers every row of `source` that has no complete result in `out` yet.

    Args:
        columns: The column for each role, as `--column` gives it.
        gating: The counts will decide a gate, so a column that may hold logged answers is refused.
        concurrency: Rows at once. By default, enough to fill the server.
        ray_workers: Share the rows among this many workers on Ray Data.
        progress: Called with the rows done and their total, first before any is answered.
        notify: Called with each remark on what is read.
        options: Those of `covegraph.load`.

    Returns:
        How many rows were `kept` from earlier runs, and how many came out `complete`,
        `incomplete` or `failed`. Then, over all rows, how many are `logged`, `checked`,
        `flagged` and `verified`.
    """
    questions = Questions(Path(source), columns)
    refuse_doubt(questions.path, questions.columns, gating or bool(options.get("evidence")))
    options = _suited(options, questions.columns) | {"without": questions.path}
    graph = load(**options)
    if questions.columns.contexts and not origin(graph).checked.retrieves:
        raise InputError(
            f"Graph '{origin(graph).checked.graph.name}' would ignore the contexts under "
            f"'{questions.columns.contexts[0]}'. Use 'grounded', or give --column contexts= to "
            "do without them."
        )
    for note in [*questions.notes, *notes(questions.columns)]:
        notify(note)
    with ResultFile(Path(out), questions) as results:
        setup = run_sync(describe(graph, options))
        by_weights = cache(lambda: run_sync(models_by_weights(graph)))
        tally = Counter(kept=results.resume(setup | {"columns": questions.reading()}, by_weights))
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
                if outcome["status"] != "failed":
                    run_sync(refuse_another_model(graph, setup))
                results.add(job, outcome)
                tally[outcome["status"]] += 1
                progress(tally.total(), len(questions))
        results.tidy()
    tally.update(results.verdicts, logged=len(questions) if questions.columns.logged else 0)
    return tally


def _suited(options: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """The options, with the defaults of `cove check` where the file is a log."""
    if columns.contexts:
        options = options | {"graph": options.get("graph") or "grounded"}
    if columns.logged:
        options = options | {"defaults": {"unverified": "keep", **(options.get("defaults") or {})}}
    return options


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
