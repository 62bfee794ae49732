"""`cove run`"""

import gc
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from covegraph.cli import INCOMPLETE
from covegraph.cli.options import graph_options


def _parse_columns(pairs: tuple[str, ...]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for pair in pairs:
        role, equals, name = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"'{pair}' is not ROLE=NAME. Write it as answer={pair}.")
        if columns.setdefault(role, name) != name:
            raise click.BadParameter(f"'{role}' is given two columns. Keep one.")
    return columns


column_option = click.option(
    "--column",
    "columns",
    metavar="ROLE=NAME",
    multiple=True,
    callback=lambda _context, _option, pairs: _parse_columns(pairs),
    help="The column for question, answer (the logged one), contexts, gold or spans. "
    "NAME may be nested, as in outputs.reply, or empty for none.",
)


@click.command("run")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="RESULTS.jsonl",
    help="Gets one line for each row: its own columns, and its result.",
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
def command(file: Path, out: Path, **options: Any) -> None:
    """Answer a file of questions, resumably.

    FILE is CSV, TSV, JSON Lines, JSON or text. A row's `draft` is checked in place of a new
    answer. The same command goes on after a stop, and tries failed rows again.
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

        tally = run_batch(file, out, progress=show, **options)
    counts = {
        "complete": tally["complete"],
        "from earlier runs": tally["kept"],
        "incomplete": tally["incomplete"],
        "failed": tally["failed"],
    }
    told = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    click.echo(f"{out}: {told}.", err=True)
    if tally["incomplete"] or tally["failed"]:
        click.echo("Their 'error' or claims' 'note' says why. Run again to retry them.", err=True)
        raise SystemExit(INCOMPLETE)
