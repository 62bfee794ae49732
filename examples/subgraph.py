"""Mount a graph in your own. It reads `query`, and writes only the keys that your state has."""

from typing import TypedDict

from langgraph.graph import START, StateGraph

import covegraph


class State(TypedDict, total=False):
    topic: str
    query: str
    answer: str


builder = StateGraph(State)
builder.add_node("ask", lambda state: {"query": f"Where was {state['topic']} born?"})
builder.add_node("verified", covegraph.load())
builder.add_edge(START, "ask")
builder.add_edge("ask", "verified")

print(builder.compile().invoke({"topic": "Marie Curie"})["answer"])
