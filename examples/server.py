"""The graphs that langgraph.json serves. Start them with `langgraph dev`."""

from langchain.agents import create_agent

import covegraph
from covegraph.agents import ChatCove, CoveMiddleware

baseline = covegraph.load("baseline")
joint = covegraph.load("joint")
two_step = covegraph.load("two_step")
factored = covegraph.load("factored")
factor_revise = covegraph.load("factor_revise")
zero_shot = covegraph.load("zero_shot")
zero_shot_cot = covegraph.load("zero_shot_cot")
gated = covegraph.load("gated")
grounded = covegraph.load("grounded")
vote = covegraph.load("vote")
until_stable = covegraph.load("until_stable")
selfcheck = covegraph.load("selfcheck")
factscore = covegraph.load("factscore")
reviewed = covegraph.load("gated", settings={"review": True})
agent = create_agent(ChatCove(), middleware=[CoveMiddleware()])
