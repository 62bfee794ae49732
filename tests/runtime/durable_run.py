"""One checkpointed run in a process of its own, for test_durable.py to kill and start again."""

import asyncio
import json
import sys

import covegraph

THREAD = {"configurable": {"thread_id": "one"}}


def savers(address):
    if address.endswith(".sqlite"):
        from langgraph.checkpoint.sqlite import SqliteSaver
        from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

        return SqliteSaver, AsyncSqliteSaver
    from langgraph.checkpoint.postgres import PostgresSaver
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

    return PostgresSaver, AsyncPostgresSaver


def run(graph, address, inputs):
    with savers(address)[0].from_conn_string(address) as saver:
        return covegraph.load(graph, checkpointer=saver).invoke(inputs, THREAD)


async def arun(graph, address, inputs):
    async with savers(address)[1].from_conn_string(address) as saver:
        return await covegraph.load(graph, checkpointer=saver).ainvoke(inputs, THREAD)


def run_as(form, *arguments):
    return run(*arguments) if form == "sync" else asyncio.run(arun(*arguments))


if __name__ == "__main__":
    run_as(*sys.argv[1:4], json.loads(sys.argv[4]))
