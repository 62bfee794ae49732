from collections.abc import Mapping

import click


@click.command()
def command() -> None:
    """List the built-in graphs and packs, the node kinds and the parsers."""
    from covegraph.spec.graph_file import read_graph
    from covegraph.spec.locate import builtin_graphs, builtin_packs
    from covegraph.spec.pack import Pack
    from covegraph.spec.registry import kinds, parsers

    graphs = {}
    for name, path in builtin_graphs().items():
        graph = read_graph(path, {}, {}, [])
        settings = " ".join(f"{key}={_written(value)}" for key, value in graph.settings.items())
        graphs[name] = f"{graph.description} [{settings}]" if settings else graph.description
    sections: dict[str, Mapping[str, str | None]] = {
        "Graphs (--graph) [--set]": graphs,
        "Packs (--task)": {name: Pack(at, []).description for name, at in builtin_packs().items()},
        "Node kinds (kind:)": {name: kind.__doc__ for name, kind in kinds().items()},
        "Parsers (parse:)": {name: parser.parse.__doc__ for name, parser in parsers().items()},
    }
    page = click.HelpFormatter(max_width=100)
    for title, rows in sections.items():
        with page.section(title):
            page.write_dl([(name, (rows[name] or "").split("\n\n")[0]) for name in sorted(rows)])
    click.echo(page.getvalue(), nl=False)


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
