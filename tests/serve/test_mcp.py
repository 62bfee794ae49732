"""`cove mcp`, through the official client."""

import asyncio
import json

from mcp import Client, StdioServerParameters

from tests.commands import COVE
from tests.hosts import Checker
from tests.scripted import PROSE, PROSE_CORRECTED, PROSE_QUERY
from tests.standin import StandIn


def test_the_tool_gives_the_result_as_json_and_a_failure_as_an_error():
    async def session(server):
        arguments = ["mcp", "--model", f"tgi:{server.url}"]
        async with Client(StdioServerParameters(command=str(COVE), args=arguments)) as client:
            tools = (await client.list_tools()).tools
            checked = await client.call_tool("check", {"text": PROSE, "query": PROSE_QUERY})
            backed = await client.call_tool("check", {"text": PROSE[:30], "evidence": [PROSE]})
            server.key = "changed"
            return tools, checked, backed, await client.call_tool("check", {"text": PROSE})

    with StandIn(Checker().respond) as server:
        [tool], checked, backed, failed = asyncio.run(session(server))

    assert (tool.name, tool.input_schema["required"]) == ("check", ["text"])
    assert checked.structured_content["answer"] == PROSE_CORRECTED
    assert json.loads(checked.content[0].text)["flagged"]
    assert backed.structured_content["verified"]
    assert failed.is_error and "could not be verified" in failed.content[0].text
