"""The check of a given text, which `/v1/check` and the MCP tool share."""

import asyncio
from typing import cast

from covegraph.agents.graphs import Graphs
from covegraph.results import Result
from covegraph.serve.shapes import Evidence, sources


async def check(graphs: Graphs, text: str, query: str, evidence: Evidence) -> Result:
    graph, inputs, _ = await asyncio.to_thread(graphs.check, [], query, text, sources(evidence))
    return cast(Result, await graph.ainvoke(inputs))
