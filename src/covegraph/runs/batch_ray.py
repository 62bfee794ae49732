"""The same batch on Ray Data. Workers answer rows; the driver alone reads and writes the files."""

import asyncio
import logging
import math
import os
import pickle
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any
from unittest.mock import patch

from covegraph.errors import CoveError, InputError
from covegraph.models import Model
from covegraph.models.loop import run_async
from covegraph.models.registry import open_model
from covegraph.models.served import ServedModel
from covegraph.runs.batch_rows import Answered, Job, answer
from covegraph.runs.batch_setup import describe, differences
from covegraph.runtime.compiler import load
from covegraph.runtime.loaded import origin
from covegraph.runtime.state import Compiled

BLOCK = 16  # rows that travel together, and are answered again together if their worker dies
ROUND = 50_000  # rows that the driver holds at a time
# Private, but `ray.init` has no argument that keeps a local Ray off the network.
API_SERVER = "ray._private.node.Node.start_api_server"
CLUSTER_SWITCH = "ray._private.ray_constants.ENABLE_RAY_CLUSTER"


def answer_on_ray(
    graph: Compiled,
    jobs: Iterable[Job],
    width: int,
    workers: int,
    options: dict[str, Any],
    setup: dict[str, str],
) -> Generator[Answered, None, None]:
    models = origin(graph).models
    shares = {"model": models["drafter"], "verifier": models["verifier"]}
    options = options | {name: _share(model, workers) for name, model in shares.items()}
    rows = math.ceil(width / workers)
    block = min(BLOCK, rows)
    # Rows travel pickled, because Arrow would force one type on each of the user's columns.
    pickled = ({"job": pickle.dumps(job)} for job in jobs)
    if not (items := list(islice(pickled, ROUND))):
        return
    with _cluster(workers) as ray:
        while items:
            blocks = math.ceil(len(items) / block)
            answered = ray.data.from_items(items, override_num_blocks=blocks).map_batches(
                Worker,
                fn_constructor_args=(options, setup),
                batch_size=None,
                compute=ray.data.ActorPoolStrategy(
                    size=workers, max_concurrent_calls_per_actor=math.ceil(rows / block)
                ),
                num_cpus=1,
            )
            for batch in answered.iter_batches(batch_size=None, prefetch_batches=0):
                for outcome in map(pickle.loads, batch["answered"]):
                    if isinstance(outcome, CoveError):
                        raise outcome
                    yield outcome
            items = list(islice(pickled, ROUND))


class Worker:
    def __init__(self, options: dict[str, Any], setup: dict[str, str]) -> None:
        self._options, self._setup = options, setup
        self._loading: asyncio.Task[Compiled] | None = None

    async def __call__(self, batch: dict[str, Any]) -> Any:
        jobs = [pickle.loads(job) for job in batch["job"]]
        answered: list[Any]
        try:
            answered = await run_async(self._answer(jobs))
        except CoveError as error:  # raised here, it would reach the user inside Ray's traceback
            answered = [error]
        yield {"answered": [pickle.dumps(each) for each in answered]}

    async def _answer(self, jobs: list[Job]) -> list[Answered]:
        self._loading = self._loading or asyncio.create_task(self._load())
        graph = await self._loading
        outcomes = await asyncio.gather(*(answer(graph, job) for job in jobs))
        return list(zip(jobs, outcomes, strict=True))

    async def _load(self) -> Compiled:
        graph = load(**self._options)
        found = await describe(graph, self._options)
        if others := differences(found, self._setup):
            raise InputError(
                f"A Ray worker found another {others[0]} than this process did. "
                "Put the same files at the same paths on every node."
            )
        return graph


def _share(model: Model, workers: int) -> Model:
    """The model with one worker's part of its server's places."""
    if not (isinstance(model, ServedModel) and model.settings.url):
        return model
    return open_model(replace(model.settings, concurrency=max(model.calls_at_once // workers, 1)))


@contextmanager
def _cluster(workers: int) -> Iterator[Any]:
    """Ray, as the caller started it, or at $RAY_ADDRESS, or else started here for this batch."""
    local = not os.environ.get("RAY_ADDRESS")
    # Ray reads these on import. Without the second, it looks for its address by way of 8.8.8.8.
    private = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with patch.dict(os.environ, private if local else {}):
        try:
            import ray
            import ray.data
        except ImportError:
            raise InputError("Running on Ray needs an extra: pip install '.[ray]'") from None
        if ray.is_initialized():
            yield ray
            return
        try:
            _start(ray, local, workers)
            yield ray
        finally:
            ray.shutdown()


def _start(ray: Any, local: bool, workers: int) -> None:
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    if local:
        # Even with no dashboard and no reports, the API server asks for cloud metadata.
        with (
            patch(API_SERVER),
            patch(CLUSTER_SWITCH, False),  # if imported before
        ):
            ray.init("local", num_cpus=workers + 1, include_dashboard=False, **quiet)
    else:
        try:
            ray.init(**quiet)
        except ConnectionError as error:
            raise InputError(f"Cannot reach Ray: {error} Check RAY_ADDRESS.") from None
    ray.data.DataContext.get_current().enable_progress_bars = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
