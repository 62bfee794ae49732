"""`cove draw`"""

from pathlib import Path

import click


@click.command()
@click.argument("graph")
@click.option(
    "--format",
    "language",
    type=click.Choice(["mermaid", "svg"]),
    help="Default: svg if --out ends in .svg, else mermaid.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--task", help="The pack, if the graph needs templates that the built-in ones lack.")
def command(graph: str, language: str | None, out: Path | None, task: str | None) -> None:
    """Draw a graph as Mermaid or SVG, offline.

    GRAPH is a built-in name or a path.
    """
    from covegraph import files, viewer
    from covegraph.runtime.outline import outline
    from covegraph.spec.checking import check

    as_svg = language == "svg" if language else out and out.suffix.lower() == ".svg"
    drawing = (viewer.svg if as_svg else viewer.mermaid)(outline(check(graph, task)))
    if out:
        files.write_text(out, drawing)
    else:
        click.echo(drawing, nl=False)
