"""What `ask` and `check` share: run once with live progress, save the run, report how it went."""

import asyncio
import io
import json
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any

import click
from rich.console import Console

from covegraph.cli.display import LiveAnswer, plain
from covegraph.errors import InputError
from covegraph.results import Inputs, Result
from covegraph.runs import store
from covegraph.runs.recorder import Recorder
from covegraph.runs.trace import Trace

PROBLEMS_SHOWN = 5


def run_once(
    graph: Any,
    inputs: Inputs,
    *,
    as_json: bool,
    save: bool,
    file: str | None = None,
    on_draft: Callable[[Console, str], None] | None = None,
    on_result: Callable[[Console, Result], None],
    live: bool = False,
) -> Result:
    """With `live`, the answer is printed as it is checked."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no ✓
    out, log = Console(highlight=False), Console(stderr=True, highlight=False, soft_wrap=True)
    spinner = log.status("Starting")
    pending = [on_draft] if on_draft and not as_json else []

    def watch(trace: Trace) -> None:
        if trace.calls:
            spinner.update(plain(f"Call {len(trace.calls)}: {trace.calls[-1].node}"))
        if trace.draft is not None and pending:
            spinner.stop()
            pending.pop()(out, trace.draft)
            spinner.start()

    shown = LiveAnswer(out)

    def show(chunk: Any) -> None:
        spinner.stop()  # it would write over the line
        shown.add(chunk.text, chunk.id)

    recorder = Recorder(graph, inputs, watch)
    recorder.trace.file = file
    try:
        with spinner, closing(shown):
            result = asyncio.run(recorder.run(show if live and not as_json else None)).result
        assert result
        if as_json:
            click.echo(json.dumps(result, indent=2))
        else:
            on_result(out, result)
        _summarise(log, recorder.trace, result)
    except KeyboardInterrupt:
        if not recorder.trace.result:
            recorder.trace.error = "Interrupted."
        raise
    finally:
        if save and recorder.trace.calls:
            _save(log, recorder.trace)
    return result


def _summarise(log: Console, trace: Trace, result: Result) -> None:
    if result["status"] == "incomplete":
        log.print("This run is incomplete:", style="red")
        for problem in trace.problems[:PROBLEMS_SHOWN]:
            log.print(plain(f"  {problem}"))
    calls = result["usage"]["calls"]
    summary = f"{trace.graph} on the {result['task']} pack: {calls} calls, {trace.seconds:.1f} s"
    log.print(plain(summary, "dim"))


def _save(log: Console, trace: Trace) -> None:
    try:
        log.print(plain(f"Saved to {store.save(trace)}. Open it with: cove view", "dim"))
    except InputError as error:  # the answer is out, and must not be lost to a full disk
        log.print(plain(f"The run was not saved. {error}", "yellow"))
