"""A graph is an ordinary Runnable: pipe it, batch it, stream it."""

from operator import itemgetter

from langchain_core.runnables import RunnableLambda

import covegraph

graph = covegraph.load()
ask = RunnableLambda(lambda name: {"query": f"Where was {name} born?"})

print((ask | graph | itemgetter("answer")).batch(["Marie Curie", "Frida Kahlo"]))

for state in graph.stream({"draft": "Marie Curie was born in Paris."}, stream_mode="updates"):
    print("finished:", *state)
