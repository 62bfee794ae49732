from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from covegraph.cli import INCOMPLETE, options
from covegraph.cli.options import F, column_option


def measuring_options(command: F) -> F:
    """The options that `cove calibrate` shares."""
    shared: list[Callable[[F], F]] = [
        options.task_option,
        options.model_option,
        options.verifier_option,
        options.judge_option,
        options.evidence_option,
        options.settings_option,
        click.option("--limit", type=click.IntRange(1), metavar="N", help="Use only N rows."),
        click.option(
            "--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip N rows first."
        ),
        click.option(
            "--scoring",
            type=click.Choice(["list", "qa", "facts", "labels", "spans"]),
            help="How to score. [default: what the data calls for]",
        ),
        click.option(
            "--concurrency",
            type=click.IntRange(1),
            default=4,
            show_default=True,
            metavar="N",
            help="Questions at once.",
        ),
        click.option("--no-cache", is_flag=True, help="Neither reuse nor keep model replies."),
        click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables."),
    ]
    for option in reversed(shared):
        command = option(command)
    return command


@click.command("eval")
@click.argument("file")
@click.option(
    "--graph",
    "graphs",
    metavar="A,B,C",
    multiple=True,
    help="The graphs to compare. Each may carry settings, as in factored:strategy=yes_no. "
    "[default: gated, or grounded for rows with contexts]",
)
@measuring_options
@column_option
@click.option("--controls", is_flag=True, help="Compare with shortening the draft unverified.")
@click.option(
    "--references",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Rows of entity and reference, for questions that have none.",
)
@click.option(
    "--plot", type=click.Path(path_type=Path), metavar="FILE", help="Draw a .png, .svg or .pdf."
)
@click.option("--no-save", is_flag=True, help="Do not keep the answers for `cove view`.")
def command(
    file: str,
    graphs: tuple[str, ...],
    plot: Path | None,
    no_save: bool,
    no_cache: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Score graphs on labelled questions.

    FILE is a table, JSON or JSON Lines; or sample:list, sample:qa or sample:longform. Where answers
    are scored by FActScore, --judge is the scorer's, and the graphs keep their default.
    """
    import asyncio
    import json

    from covegraph.cli import tables
    from covegraph.cli.progress import progress_bar
    from covegraph.evals import plot as plotting
    from covegraph.evals.evaluation import evaluate
    from covegraph.evals.runner import Runner
    from covegraph.runs import store

    if plot:
        plotting.check(plot)
    names = [name.strip() for listed in graphs for name in listed.split(",") if name.strip()]
    with progress_bar() as progress:
        runner = Runner(cache=not no_cache, progress=progress, **runner_options(given))
        report = asyncio.run(evaluate(file, names, runner, **given))
    if as_json:
        click.echo(json.dumps(report.scores(), indent=2))
    else:
        tables.print_report(report)
    if not no_save:
        click.echo(f"Saved {store.save(report)}. Open it with `cove view`.", err=True)
    if plot:
        plotting.save(report, plot)
    if any(summary.metrics["failed"] for summary in report.summaries):
        raise SystemExit(INCOMPLETE)


def runner_options(given: dict[str, Any]) -> dict[str, Any]:
    """Takes the options that belong to the runner out of those given."""
    names = ["task", "model", "verifier", "evidence", "settings", "concurrency"]
    return {name: given.pop(name) for name in names}
