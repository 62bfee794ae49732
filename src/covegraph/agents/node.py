"""Verification as a node of the host's own graph."""

from typing import Any, Unpack

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from covegraph.agents.conversation import is_answer, messages_in
from covegraph.agents.streamed import Streamed
from covegraph.agents.verifier import Options, Verifier
from covegraph.errors import InputError

Update = dict[str, list[AIMessage]]


def verify_node(model: Any = None, **options: Unpack[Options]) -> Runnable[Any, Update]:
    """A node that verifies the last of the state's `messages`, and replaces it by its id.

    It writes no other key. Tool calls and structured output are left alone.
    """
    verifier = Verifier(model, options)

    def verify(state: Any, config: RunnableConfig) -> Update:
        history, reply = _split(state)
        if reply is None:
            return {"messages": []}
        with Streamed(verifier, config, is_async=False) as streamed:
            streamed.hear(history, str(reply.text), reply.id)
            return {"messages": [streamed.finish(verifier.verify(history, reply, streamed.early))]}

    async def averify(state: Any, config: RunnableConfig) -> Update:
        history, reply = _split(state)
        if reply is None:
            return {"messages": []}
        with Streamed(verifier, config, is_async=True) as streamed:
            streamed.hear(history, str(reply.text), reply.id)
            checked = await verifier.averify(history, reply, streamed.early)
            return {"messages": [await streamed.afinish(checked)]}

    return RunnableLambda(verify, averify, name="verify")


def _split(state: Any) -> tuple[list[BaseMessage], AIMessage | None]:
    if (messages := messages_in(state)) is None:
        raise InputError(
            "verify_node needs a state with 'messages'. "
            "For one with 'query' and 'draft', add covegraph.load() as the node."
        )
    if messages and isinstance(reply := messages[-1], AIMessage) and is_answer(reply):
        return messages[:-1], reply
    return messages, None
