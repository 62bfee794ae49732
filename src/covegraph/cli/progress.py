"""The progress of `cove eval` and `cove calibrate`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click
from tqdm import tqdm

from covegraph.evals.runner import OnProgress


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A bar for each stage on a terminal. A log gets one line for each finished stage."""
    bar: Any = None
    with ExitStack() as shown:

        def show(stage: str, done: int, total: int) -> None:
            nonlocal bar
            if not done:
                shown.close()
                bar = shown.enter_context(tqdm(desc=stage, total=total, disable=None))
            bar.update(done - bar.n)
            if done == total and bar.disable:
                click.echo(f"{stage}: {done}/{total}", err=True)

        yield show
