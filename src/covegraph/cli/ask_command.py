import sys
from typing import TYPE_CHECKING, Any

import click

from covegraph.cli import INCOMPLETE
from covegraph.cli.options import (
    embeddings_option,
    graph_options,
    json_option,
    load_graph,
    save_option,
)

if TYPE_CHECKING:
    from rich.console import Console

    from covegraph.results import Inputs, Result


@click.command()
@click.argument("query")
@click.option("--draft", metavar="TEXT", help="Check this answer instead of drafting one.")
@graph_options
@embeddings_option
@json_option
@save_option
def command(query: str, draft: str | None, as_json: bool, save: bool, **options: Any) -> None:
    """Answer a question, and check the answer. Prose is printed as its sentences hold.

    Exits with 0, or 2 on an error, or 3 if some check could not be finished.
    """
    from covegraph.cli import display
    from covegraph.cli.single_run import run_once
    from covegraph.runtime.compiler import can_stream

    def show(console: "Console", result: "Result") -> None:
        if live and result["answer"] != result["draft"]:
            display.show_draft(console, result["draft"])
        display.show_checks(console, result)
        if live:
            display.show_unchecked(console, result)
        else:
            display.show_answer(console, result, "Answer")

    graph = load_graph(**options)
    inputs: Inputs = {"query": query, "draft": draft}
    live = can_stream(graph, inputs)
    result = run_once(
        graph,
        inputs,
        as_json=as_json,
        save=save,
        on_draft=None if live else display.show_draft,
        on_result=show,
        live=live,
    )
    sys.exit(INCOMPLETE if result["status"] == "incomplete" else 0)
