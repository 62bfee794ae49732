from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from covegraph.cli.options import settings_option, task_option
from covegraph.errors import InputError, SpecError

if TYPE_CHECKING:
    from covegraph.spec.pack import Pack


@click.command()
@click.argument("targets", metavar="GRAPH_OR_PACK...", nargs=-1, required=True)
@task_option
@settings_option
def command(targets: tuple[str, ...], task: str | None, settings: dict[str, Any]) -> None:
    """Report every mistake in graphs or packs. Calls no model."""
    problems = []
    for target in targets:
        try:
            _lint(target, task, settings)
        except SpecError as error:
            problems += error.problems
        else:
            click.echo(f"{target}: no problems")
    if problems:
        raise SpecError(problems)


def _lint(target: str, task: str | None, settings: dict[str, Any]) -> None:
    from covegraph.spec.checking import check, check_pack
    from covegraph.spec.locate import find_graph, find_pack

    path = Path(target)
    if path.name in ("pack.yaml", "examples.yaml") or (path.suffix == ".j2" and path.is_file()):
        check_pack(path.parent)
        return
    try:
        find_graph(target)
    except InputError as no_graph:
        try:
            folder = find_pack(target)
        except InputError:
            raise no_graph from None
        check_pack(folder)
    else:
        for pack in check(target, task, settings).packs.values():
            _note_unused(pack)


def _note_unused(pack: "Pack") -> None:
    """A misspelt override is no error, since another graph might use it, but it does nothing."""
    from difflib import get_close_matches

    from covegraph.spec.locate import builtin_packs

    if pack.folder in builtin_packs().values():
        return
    for name in sorted(set(pack.own()) - pack.used()):
        close = get_close_matches(name, pack.used() - set(pack.own()), n=1, cutoff=0.75)
        hint = f" Did you mean '{close[0]}'?" if close else ""
        click.echo(f"Note: this graph does not use {pack.folder / name}.{hint}", err=True)
