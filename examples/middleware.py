"""Verify an agent's answers. Its stream carries progress and the answer, never the draft."""

from langchain.agents import create_agent

from covegraph.agents import ChatCove, CoveMiddleware

# ChatCove is $COVE_MODEL, or the embedded model. Any LangChain chat model can take its place.
agent = create_agent(ChatCove(max_tokens=64), middleware=[CoveMiddleware()])

question = {"messages": [("user", "Where was Marie Curie born?")]}
for mode, event in agent.stream(question, stream_mode=["custom", "messages"]):
    if mode == "custom":
        print("...", event.get("node", event["cove"]))
    else:
        message, _ = event
        print(message.text)
        for claim in message.response_metadata["cove"]["claims"]:
            print(f"  {claim['verdict']}: {claim['text']}")
