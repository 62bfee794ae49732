"""`cove run` on list questions, against the stand-in server with a GPU's timing."""

import json
import tempfile
from pathlib import Path

import click

from benchmarks import simulated
from benchmarks.common import Spent, cove, heading, row, server_stats, stand_in

PLACES = 128


def write_questions(folder: str, size: int) -> Path:
    path = Path(folder, "questions.txt")
    path.write_text("".join(f"{simulated.question(number)}\n" for number in range(size)))
    return path


def run(size: int, model: str, *options: object) -> tuple[Spent, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        source, out = write_questions(folder, size), Path(folder, "results.jsonl")
        spent = cove("run", source, "--out", out, "--model", model, *options)
        answers = []
        with out.open() as file:
            for result in map(json.loads, file):
                simulated.verify(result)
                answers.append(result["answer"])
        return spent, answers


@click.command(help=__doc__)
@click.option("--rows", "sizes", multiple=True, default=[1000, 10_000], show_default=True)
@click.option("--ray", "workers", type=int, help="Run on this many local Ray workers.")
def main(sizes: list[int], workers: int | None) -> None:
    heading(
        "Questions", "Seconds", "ms per question", "Peak memory", f"Of {PLACES} places, used",
        "Client CPU per call", "Per question: calls", "Prompt tokens (uncached)", "Output tokens",
    )  # fmt: skip
    for size in sizes:
        with stand_in("--gpu") as url:
            spent, results = run(size, f"tgi:{url}", *(["--ray", workers] if workers else []))
            stats = server_stats(url)
        assert len(results) == size
        row(
            f"{size:,}",
            f"{spent.seconds:.1f}",
            f"{1000 * spent.seconds / size:.1f}",
            f"{spent.megabytes:.0f} MB",
            f"{stats['mean_in_flight'] / PLACES:.0%}",
            f"{1000 * spent.cpu / stats['requests']:.2f} ms",
            f"{stats['requests'] / size:.1f}",
            f"{stats['prompt_tokens'] / size:.0f} ({stats['uncached_tokens'] / size:.0f})",
            f"{stats['output_tokens'] / size:.0f}",
        )


if __name__ == "__main__":
    main()
