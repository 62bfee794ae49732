"""Offer verification as a tool: create_agent(model, tools=[verify_facts])."""

from covegraph.agents import verify_tool

verify_facts = verify_tool()

print(verify_facts.invoke({"text": "Marie Curie was born in Paris."}))
