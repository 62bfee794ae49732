"""The check as a tool of the Model Context Protocol."""

from importlib.metadata import version

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from covegraph.agents.graphs import Graphs
from covegraph.errors import CoveError
from covegraph.results import Result
from covegraph.serve import checking
from covegraph.serve.shapes import Evidence, Query, Text


def mcp_server(graphs: Graphs) -> MCPServer[None]:
    server: MCPServer[None] = MCPServer(
        "covegraph", version=version("covegraph"), log_level="WARNING"
    )

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    async def check(text: Text, query: Query = "", evidence: Evidence = None) -> Result:
        """Check the facts in a text, against the evidence or else a model's memory.

        `answer` is the corrected text, and `claims` has a verdict for each claim. `flagged` means
        that one is refuted or unsupported. Only `verified` means that all of the text holds.
        """
        try:
            return await checking.check(graphs, text, query, evidence)
        except CoveError as error:
            raise ToolError(str(error)) from None

    return server
