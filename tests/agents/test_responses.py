"""An agent on OpenAI's Responses API, which keeps the conversation on the server."""

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from covegraph.agents import CoveMiddleware
from tests.hosted import Hosted, response
from tests.hosts import Checker
from tests.scripted import PROSE, PROSE_CORRECTED, PROSE_QUERY


def second_turn(draft):
    """The request that follows a first answer, and that answer."""
    with Hosted(lambda _: response(draft, len(server.log))) as server:
        model = ChatOpenAI(
            model="m", base_url=server.url, api_key="k", use_previous_response_id=True
        )
        agent = create_agent(model, middleware=[CoveMiddleware(Checker())])
        messages = agent.invoke({"messages": [("user", PROSE_QUERY)]})["messages"]
        model.invoke([*messages, ("user", "Go on.")])
    return server.log[-1].body, messages[-1]


def test_the_next_turn_goes_on_from_the_correction():
    request, answer = second_turn(PROSE)
    assert "previous_response_id" not in request
    assert request["input"][1]["content"][0]["text"] == PROSE_CORRECTED
    assert answer.response_metadata["draft_id"] == "resp_1"


def test_an_answer_that_was_kept_stays_on_the_server():
    request, _ = second_turn(PROSE_CORRECTED)
    assert (request["previous_response_id"], len(request["input"])) == ("resp_1", 1)
