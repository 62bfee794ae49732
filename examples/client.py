"""Call a graph that `langgraph dev` serves. The argument is its address, if not the usual one."""

import sys

from langgraph_sdk import get_sync_client

client = get_sync_client(url=sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:2024")

result = client.runs.wait(None, "gated", input={"query": "Where was Marie Curie born?"})
print(result["answer"])
