"""Let a person decide on doubtful claims before the answer is made."""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import covegraph

graph = covegraph.load(settings={"review": True}, checkpointer=InMemorySaver())
thread = {"configurable": {"thread_id": "curie"}}

result = graph.invoke({"draft": "Marie Curie was born in Paris."}, thread)
if "__interrupt__" in result:
    decisions = []
    for claim in result["__interrupt__"][0].value["claims"]:
        print(f"{claim['text']}\n  {claim['question']} {claim['answer']}")
        decisions.append("keep" if input("Is the claim right? [y/N] ") == "y" else "drop")
    result = graph.invoke(Command(resume=decisions), thread)
print(result["answer"])
