"""How long commands take in a new process. With --model, also `cove ask`, cold and warm."""

import statistics
import tempfile
from pathlib import Path

import click

from benchmarks.common import cove, heading, row
from covegraph.cli import INCOMPLETE
from covegraph.models.cache import cache_folder

QUESTIONS = {
    "A first prose question": "Tell me about the Eiffel Tower.",
    "A second one": "Tell me about the Golden Gate Bridge.",
    "A first list question": "Name some composers who were born in Vienna.",
    "A second list question": "Name some writers who were born in Dublin.",
}


@click.command(help=__doc__)
@click.option("--repeats", default=5, show_default=True)
@click.option("--model", help="For example local:")
def main(repeats: int, model: str | None) -> None:
    heading("Command", "Seconds")
    for arguments in ["--help"], ["lint", "gated"]:
        seconds = statistics.median(cove(*arguments).seconds for _ in range(repeats))
        row(f"`cove {' '.join(arguments)}`", f"{seconds:.2f}")
    if model:
        with tempfile.TemporaryDirectory() as folder:
            for downloads in "models", "classifiers":  # and no saved prefixes, as for a newcomer
                Path(folder, downloads).symlink_to(cache_folder() / downloads)
            for name, question in QUESTIONS.items():
                asking = "ask", question, "--model", model, "--no-save"
                spent = cove(*asking, statuses=(0, INCOMPLETE), COVE_CACHE=folder)
                row(name, f"{spent.seconds:.1f}")


if __name__ == "__main__":
    main()
