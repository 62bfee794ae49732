"""Kill this and start it again: it goes on from its last finished call."""

from langgraph.checkpoint.sqlite import SqliteSaver

import covegraph

with SqliteSaver.from_conn_string("checkpoints.sqlite") as checkpointer:
    graph = covegraph.load(checkpointer=checkpointer)
    thread = {"configurable": {"thread_id": "curie"}}
    unfinished = graph.get_state(thread).tasks
    inputs = None if unfinished else {"query": "Where was Marie Curie born?"}
    print(graph.invoke(inputs, thread, durability="sync")["answer"])
