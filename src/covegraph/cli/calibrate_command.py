from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from covegraph.cli import options
from covegraph.cli.eval_command import measuring_options, runner_options
from covegraph.cli.options import column_option
from covegraph.errors import InputError

if TYPE_CHECKING:
    from covegraph.evals.data import Example

SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
UNSUPPORTED = 1  # the exit status when the data cannot support the target


@click.command("calibrate")
@click.argument("file")
@click.option(
    "--precision", type=SHARE, metavar="P", help="For gold answers: the target, as in 0.8."
)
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
@column_option
def command(file: str, out: Path, no_cache: bool, as_json: bool, **given: Any) -> None:
    """Fit a graph to your own labelled rows.

    Questions with gold answers give the threshold that reaches --precision. Answers with their
    wrong spans give the weights of 'grounded'. Give the graph that this writes to --graph.
    """
    import asyncio
    import json
    from dataclasses import asdict

    from covegraph import files
    from covegraph.cli import tables
    from covegraph.cli.progress import progress_bar
    from covegraph.evals.calibrated_file import check_replaceable
    from covegraph.evals.calibration import Calibration, calibrate
    from covegraph.evals.fitting import Fit, fit_weights
    from covegraph.evals.runner import Runner

    check_replaceable(out, given["graph"])
    found: Calibration | Fit
    with progress_bar() as progress:
        models = runner_options(given) | {"judge": given.pop("judge")}
        runner = Runner(cache=not no_cache, progress=progress, without=file, **models)
        if given["precision"]:
            found = asyncio.run(calibrate(file, runner=runner, **given))
        else:
            found = asyncio.run(fit_weights(_with_spans(file, given), given["graph"], runner))
    if as_json:
        click.echo(json.dumps(asdict(found) | {"verdict": found.verdict()}, indent=2))
    else:
        if isinstance(found, Calibration):
            tables.print_candidates(found.candidates, found.chosen)
        click.echo(found.verdict())
    if isinstance(found, Calibration) and not found.chosen:
        raise SystemExit(UNSUPPORTED)
    files.write_text(out, found.graph_file(out.parent))
    click.echo(f"Wrote {out}. Use it with --graph {out}", err=True)


def _with_spans(file: str, given: dict[str, Any]) -> "list[Example]":
    from covegraph.evals.data import choose_scoring, read_examples

    examples = read_examples(file, None, given["offset"], given["limit"], given["columns"])
    if choose_scoring(examples, given["scoring"]) != "spans":
        raise InputError(
            f"{file} has no 'spans' to fit weights to. Label each answer's wrong spans, "
            "or give --precision with gold answers."
        )
    return examples
