"""`cove view`"""

import os
import sys
from pathlib import Path

import click

from covegraph.errors import InputError


@click.command()
@click.argument("words", nargs=-1, metavar="[WORDS|ID|PATH]")
@click.option(
    "--index", is_flag=True, help="List the saved runs, or those with WORDS, on one page."
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the page here.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
def command(words: tuple[str, ...], index: bool, out: Path | None, no_open: bool) -> None:
    """Show a saved run, an eval or a batch as one HTML page.

    Takes words of a question, an ID from `cove runs`, or a file such as the results of
    `cove run`. Shows the latest that fits, and prints the page's path.
    """
    import webbrowser

    from covegraph import files, viewer
    from covegraph.runs import catalogue, store
    from covegraph.viewer.index import read_index

    if index:
        name, page = store.INDEX, viewer.html(read_index(" ".join(words)))
    else:
        source = catalogue.find(" ".join(words))
        if out and out.resolve() == source.resolve():
            raise InputError(f"--out would overwrite {source} itself. Choose another file.")
        name, page = source.stem, viewer.html(viewer.open_saved(source))
    if out:
        files.write_text(out, page)
    else:
        out = store.page_path(name)
        store.write_private(out, page)
    click.echo(out)
    if not no_open and _has_browser():
        webbrowser.open(out.resolve().as_uri())


def _has_browser() -> bool:
    """Without a desktop, `webbrowser` would hand the terminal to a text-only browser."""
    desktop = any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))
    return desktop or sys.platform in ("darwin", "win32")
