"""`cove run`"""

import gc
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

from covegraph.cli import INCOMPLETE, REFUTED
from covegraph.cli.options import column_option, graph_options
from covegraph.text.terminal import printable


def _parse_rate(text: str | None) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        rate = float(f"{text[:-1]}e-2" if text.endswith("%") else text)
        if 0 <= rate <= 1:
            return rate
    raise click.BadParameter(f"'{text}' is not a share from 0 to 1. Write it as 0.05 or 5%.")


@click.command("run")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="RESULTS.jsonl",
    help="Gets one line for each row: its own columns, and its result.",
)
@column_option
@click.option(
    "--fail-above",
    metavar="RATE",
    callback=lambda _context, _option, text: _parse_rate(text),
    help="Exit with 1 if more than this share of the checked rows is flagged (0.05 or 5%), "
    "or if none was checked.",
)
@graph_options
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    metavar="N",
    help="Rows at once. [default: enough to fill the server]",
)
@click.option(
    "--ray",
    "ray_workers",
    type=click.IntRange(1),
    metavar="N",
    help="Use N workers on Ray: the cluster at $RAY_ADDRESS, or else a local one.",
)
def command(file: Path, out: Path, fail_above: float | None, **options: Any) -> None:
    """Answer a file of questions, or check a log of answers.

    FILE is CSV, TSV, Excel, JSON Lines, JSON or text. A row's logged answer or `draft` is checked
    in place of a new one, against the row's contexts if it has any. The same command goes on after
    a stop, and tries failed rows again.
    """
    from tqdm import tqdm

    from covegraph.runs.batch import run_batch

    # With hundreds of rows under way, collecting at Python's usual pace takes a quarter of the CPU.
    gc.set_threshold(50_000)
    with ExitStack() as stack:
        bar = None

        def show(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                bar = stack.enter_context(tqdm(total=total, initial=done, unit="row", disable=None))
            bar.update(done - bar.n)

        gating = fail_above is not None
        tally = run_batch(file, out, gating=gating, progress=show, notify=_say, **options)
    counts = {
        "complete": tally["complete"],
        "from earlier runs": tally["kept"],
        "incomplete": tally["incomplete"],
        "failed": tally["failed"],
    }
    told = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    _say(f"{out}: {told}.")
    if unfinished := tally["incomplete"] + tally["failed"]:
        _say("Their 'error' or claims' 'note' says why. Run again to retry them.")
    if tally["checked"] or tally["logged"] or gating:
        _say(
            f"{tally['flagged']:,} flagged and {tally['verified']:,} verified, "
            f"with {tally['checked']:,} of {sum(counts.values()):,} rows checked."
        )
    if fail_above is not None:
        _traffic(tally, unfinished, fail_above)
    if unfinished:
        raise SystemExit(INCOMPLETE)


def _traffic(tally: Counter[str], unfinished: int, limit: float) -> None:
    """The share is of the checked rows, so that rows with nothing to check cannot thin it."""
    rate = tally["flagged"] / max(tally["checked"], 1)
    share, allowed = f"{rate * 100:.4g}% of the checked rows are flagged", f"{limit * 100:g}%"
    if rate > limit:
        status, said = REFUTED, f"failed: {share}, which is above {allowed}"
    elif unfinished:
        status, said = INCOMPLETE, "failed: some rows are incomplete or failed"
    elif not tally["checked"]:
        status, said = REFUTED, "failed: nothing was checked"
    else:
        status, said = 0, f"passed: {share}, and {allowed} may be"
    _say(f"The gate {said}.")
    if status:
        raise SystemExit(status)


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
