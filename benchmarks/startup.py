"""How long commands take in a new process. With --model, also a second `cove ask` on it."""

import statistics
import tempfile

import click

from benchmarks.common import cove, heading, row
from covegraph.cli import INCOMPLETE, REFUTED

QUESTIONS = [
    "Name some composers who were born in Vienna.",
    "Name some writers who were born in Dublin.",
]


@click.command(help=__doc__)
@click.option("--repeats", default=5, show_default=True)
@click.option("--model", help="For example local:")
def main(repeats: int, model: str | None) -> None:
    heading("Command", "Seconds", "Target")
    for arguments, target in (["--help"], 0.3), (["lint", "gated"], 1.5):
        seconds = statistics.median(cove(*arguments).seconds for _ in range(repeats))
        row(f"`cove {' '.join(arguments)}`", f"{seconds:.2f}", f"under {target}")
    if model:
        with tempfile.TemporaryDirectory() as runs:
            answered = (0, REFUTED, INCOMPLETE)
            _, second = (
                cove("ask", question, "--model", model, statuses=answered, COVE_RUNS=runs)
                for question in QUESTIONS
            )
        row("A second `cove ask`, on a new list question", f"{second.seconds:.1f}", "under 20")


if __name__ == "__main__":
    main()
