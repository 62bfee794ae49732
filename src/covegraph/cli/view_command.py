"""`cove view`"""

import os
import sys
from pathlib import Path

import click

from covegraph.errors import InputError


@click.command()
@click.argument("name", required=False, metavar="[NAME|PATH]")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the page here.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
def command(name: str | None, out: Path | None, no_open: bool) -> None:
    """Show a saved run or eval as one HTML page.

    With no NAME, shows the latest. Any unique part of a name will do. Prints the page's path.
    """
    import webbrowser

    from covegraph import files, viewer
    from covegraph.runs import store

    source = store.find(name)
    if out and out.resolve() == source.resolve():
        raise InputError(f"--out would overwrite {source} itself. Choose another file.")
    page = viewer.html(viewer.open_saved(source))
    if out:
        files.write_text(out, page)
    else:
        out = store.folder() / "pages" / f"{source.stem}.html"
        store.write_private(out, page)
    click.echo(out)
    if not no_open and _has_browser():
        webbrowser.open(out.resolve().as_uri())


def _has_browser() -> bool:
    """Without a desktop, `webbrowser` would hand the terminal to a text-only browser."""
    desktop = any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))
    return desktop or sys.platform in ("darwin", "win32")
