from typing import Any

import click

from covegraph.cli.options import graph_options


@click.command()
@graph_options
def command(**options: Any) -> None:
    """Offer the check as an MCP tool, over standard input and output."""
    from covegraph.agents.graphs import Graphs
    from covegraph.cli.served_models import checking_options
    from covegraph.serve.mcp_tool import mcp_server

    mcp_server(Graphs(*checking_options(options))).run()
