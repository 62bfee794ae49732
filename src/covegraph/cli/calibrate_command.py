from pathlib import Path
from typing import Any

import click

from covegraph.cli import options
from covegraph.cli.eval_command import measuring_options, runner_options

SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
UNSUPPORTED = 1  # the exit status when the data cannot support the target


@click.command("calibrate")
@click.argument("file")
@click.option("--precision", type=SHARE, required=True, metavar="P", help="The target, as in 0.8.")
@click.option(
    "--delta",
    type=SHARE,
    default=0.1,
    show_default=True,
    metavar="D",
    help="The chance that the guarantee is wrong.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    default="calibrated.yaml",
    show_default=True,
    help="The graph file to write.",
)
@options.graph_option
@measuring_options
def command(file: str, out: Path, no_cache: bool, as_json: bool, **given: Any) -> None:
    """Pick the threshold that reaches a precision.

    FILE has questions with their gold answers. Give the graph that this writes to --graph.
    """
    import asyncio
    import json
    from dataclasses import asdict

    from covegraph import files
    from covegraph.cli import tables
    from covegraph.evals.calibration import calibrate, check_replaceable
    from covegraph.evals.runner import Runner

    check_replaceable(out, given["graph"])
    with tables.progress_bar() as progress:
        models = runner_options(given) | {"judge": given.pop("judge")}
        runner = Runner(cache=not no_cache, progress=progress, **models)
        calibration = asyncio.run(calibrate(file, runner=runner, **given))
    if as_json:
        click.echo(json.dumps(asdict(calibration) | {"verdict": calibration.verdict()}, indent=2))
    else:
        tables.print_candidates(calibration.candidates, calibration.chosen)
        click.echo(calibration.verdict())
    if not calibration.chosen:
        raise SystemExit(UNSUPPORTED)
    files.write_text(out, calibration.graph_file(out.parent))
    click.echo(f"Wrote {out}. Use it with --graph {out}", err=True)
