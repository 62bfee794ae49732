"""`cove runs`"""

import json
import sys
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING

import click

from covegraph.errors import InputError

if TYPE_CHECKING:
    from covegraph.runs.catalogue import Entry

SHOWN = 20


@click.command()
@click.argument("words", nargs=-1)
@click.option("--all", "everything", is_flag=True, help=f"List all, not just the latest {SHOWN}.")
@click.option(
    "--older-than",
    type=click.FloatRange(min=0),
    metavar="DAYS",
    help="Only those saved more than this many days ago.",
)
@click.option("--json", "as_json", is_flag=True, help="Print all that fit, as JSON.")
@click.option("--remove", is_flag=True, help="Remove all that fit. Lists them and asks first.")
@click.option("--yes", is_flag=True, help="With --remove, do not ask.")
def command(
    words: tuple[str, ...],
    everything: bool,
    older_than: float | None,
    as_json: bool,
    remove: bool,
    yes: bool,
) -> None:
    """List, search or remove saved runs and evals.

    WORDS are looked for in the question, the file's name and the graph.
    """
    from covegraph.runs import catalogue, store

    search = " ".join(words).strip()
    if remove and not search and older_than is None:
        raise InputError("--remove needs to know which runs. Add --older-than DAYS, or words.")
    fitting = (entry for entry in catalogue.entries(search) if _is_older(entry, older_than))
    found = list(fitting if everything or as_json or remove else islice(fitting, SHOWN))
    if as_json:
        click.echo(json.dumps([entry.described() for entry in found], indent=2))
    elif found:
        for entry in found:
            _print(entry)
    else:
        click.echo(f"No run that is saved in {store.folder()} fits.", err=True)
    if remove and found:
        _remove(found, yes)
    elif found and not as_json:
        more = " Add --all for the older ones." if next(fitting, None) else ""
        click.echo(f"Open one with: cove view {found[0].id}.{more}", err=True)


def _is_older(entry: "Entry", days: float | None) -> bool:
    return days is None or (datetime.now(UTC) - entry.saved).total_seconds() > days * 86_400


def _remove(found: "list[Entry]", yes: bool) -> None:
    from covegraph.runs import catalogue

    if not yes and not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"Nothing was removed. Add --yes to remove these {len(found):,}.")
    if yes or click.confirm(f"Remove these {len(found):,} for good?", err=True):
        for entry in found:
            catalogue.remove(entry)
        click.echo(f"Removed {len(found):,}.", err=True)


def _print(entry: "Entry") -> None:
    from covegraph.runs.verdicts import LABELS
    from covegraph.text.terminal import printable_line

    title = f"eval of {entry.title}" if entry.kind == "eval" else entry.title
    counts = [f"{entry.verdicts[label]} {label}" for label in LABELS if label in entry.verdicts]
    outcome = ", ".join(counts if entry.status == "complete" else [entry.status, *counts])
    start = f"{entry.id:<6}  {entry.saved.astimezone():%Y-%m-%d %H:%M}  "
    details = printable_line(": ".join(filter(None, [entry.graph, outcome])))
    gap = "\n" + " " * len(start) if sys.stdout.isatty() else "  "  # one line each, for grep
    click.echo(f"{start}{click.style(printable_line(title), bold=True)}{gap}{details}")
