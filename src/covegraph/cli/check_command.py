import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from covegraph import limits
from covegraph.cli import INCOMPLETE, REFUTED
from covegraph.cli.options import (
    embeddings_option,
    graph_options,
    json_option,
    load_graph,
    save_option,
)
from covegraph.errors import InputError, LimitError
from covegraph.files import decode, read_at_most, read_text

if TYPE_CHECKING:
    from rich.console import Console

    from covegraph.results import Inputs, Result

_MOST_BYTES = 4 * limits.TEXT_CHARS


@click.command()
@click.argument("file", metavar="FILE|-")
@click.option("--query", default="", metavar="Q", help="The question that the text answers.")
@click.option("--strict", is_flag=True, help="Exit with 0 only if all of the text is verified.")
@graph_options
@embeddings_option
@json_option
@save_option
def command(file: str, query: str, strict: bool, as_json: bool, save: bool, **options: Any) -> None:
    """Check text that already exists.

    The text loses only what is refuted; `--set unverified=drop` also removes what is doubtful.
    Exits with 1 if a claim is refuted or its evidence does not support it, 2 on an error, 3 if
    some check could not be finished, and otherwise 0.
    """
    text = _read(file)

    from covegraph.cli import display
    from covegraph.cli.single_run import run_once

    def show(console: "Console", result: "Result") -> None:
        display.show_marked(console, result)
        display.show_checks(console, result)
        display.show_answer(console, result, "Corrected text")
        if not result["claims"] and not query:
            console.print("If it answers a question, give that with --query.")
        doubtful = sum(claim["verdict"] == "unverified" for claim in result["claims"])
        if doubtful:
            console.print(f"Not verified: {doubtful} of {len(result['claims'])}, marked [?].")

    graph = load_graph(**options, without=_identity(file), defaults={"unverified": "keep"})
    inputs: Inputs = {"query": query, "draft": text}
    name = None if file == "-" else Path(file).name
    result = run_once(graph, inputs, as_json=as_json, save=save, file=name, on_result=show)
    verdicts = {claim["verdict"] for claim in result["claims"]}
    # The paper's variants give no verdicts, and speak only through their revision.
    revised = None in verdicts and result["answer"].split() != text.split()
    if revised or result["flagged"]:
        sys.exit(REFUTED)
    if result["status"] == "incomplete":
        sys.exit(INCOMPLETE)
    if strict and not result["verified"]:
        click.echo(f"--strict fails: {_why_unverified(result)}.", err=True)
        sys.exit(REFUTED)


def _why_unverified(result: "Result") -> str:
    verdicts = {claim["verdict"] for claim in result["claims"]}
    if not verdicts:
        return "nothing was checked"
    if None in verdicts:
        return "this graph gives no verdicts. Use 'gated' or 'grounded'"
    return "some of the text was not " + ("confirmed" if "unverified" in verdicts else "checked")


def _identity(file: str) -> str | int | None:
    """The path, or else the descriptor that tells which file standard input comes from."""
    try:
        return sys.stdin.fileno() if file == "-" else file
    except io.UnsupportedOperation:
        return None


def _read(file: str) -> str:
    if file != "-":
        name, text = file, read_text(Path(file), _MOST_BYTES)
    else:
        if sys.stdin is None:
            raise InputError("Standard input is closed. Pipe the text in, or name its file.")
        name, data = "Standard input", read_at_most(sys.stdin.buffer, _MOST_BYTES)
        if data is None:
            raise LimitError(f"{name} is over the limit of {_MOST_BYTES:,} bytes. Split it.")
        text = decode(data, name)
    if not text.strip():
        raise InputError(f"{name} is empty. Give the text to check.")
    return text
