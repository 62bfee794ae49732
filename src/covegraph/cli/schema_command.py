import json

import click


@click.command()
def command() -> None:
    """Print the JSON Schema of graph files, for editors."""
    from covegraph.spec.schema import graph_schema

    click.echo(json.dumps(graph_schema(), indent=1))
