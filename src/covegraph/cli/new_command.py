from pathlib import Path

import click

from covegraph.errors import InputError


@click.command()
@click.argument("name")
@click.option(
    "--from", "source", metavar="G", default="factored", show_default=True, help="A graph to copy."
)
@click.option("--task", metavar="T", help="A pack to copy. [default: the graph's own, or longform]")
def command(name: str, source: str, task: str | None) -> None:
    """Start a variant: a folder with a graph and its prompts."""
    from covegraph.files import write_text
    from covegraph.spec.checking import check
    from covegraph.spec.locate import builtin_graphs, builtin_packs
    from covegraph.spec.scaffold import scaffold

    folder = Path(name)
    if name in builtin_graphs() | builtin_packs():
        raise InputError(f"'{name}' is the name of a built-in. Choose another.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Choose another name.")
    checked = check(source, task)
    if len(checked.packs) > 1:
        checked = check(source, "longform")
    for file, text in scaffold(checked, folder).items():
        write_text(folder / file, text)
        click.echo(folder / file)
    click.echo(f"\nEdit them, then:\n  cove lint {name}\n  cove ask QUERY --graph {name}")
