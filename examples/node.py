"""Verify the last answer in your own graph. The follow-up is resolved from the conversation."""

from langgraph.graph import START, MessagesState, StateGraph

from covegraph.agents import ChatCove, verify_node

model = ChatCove(max_tokens=64)  # or any LangChain chat model

builder = StateGraph(MessagesState)
builder.add_node("answer", lambda state: {"messages": [model.invoke(state["messages"])]})
builder.add_node("verify", verify_node(model))
builder.add_edge(START, "answer")
builder.add_edge("answer", "verify")

conversation = [
    ("user", "Who discovered radium?"),
    ("assistant", "Marie Curie."),
    ("user", "And where was she born?"),
]
reply = builder.compile().invoke({"messages": conversation})["messages"][-1]
print(reply.text)
for claim in reply.response_metadata["cove"]["claims"]:
    print(f"  {claim['verdict']}: {claim['question']} {claim['answer']}")
