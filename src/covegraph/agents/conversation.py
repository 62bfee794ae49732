"""Reads a conversation: which reply is to be checked, and what it answers."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages

KEY = "cove"  # of the report, in a reply's metadata and in the tool's artifact

_TURNS, _TURN_CHARS = 6, 400  # of the history that a follow-up is resolved from
_QUESTION_CHARS = 1000  # the question is part of every planning prompt


def is_answer(message: BaseMessage) -> bool:
    """Whether it is prose for the user: no tool call, no structured output, not yet checked."""
    return (
        isinstance(message, AIMessage)
        and not (message.tool_calls or message.invalid_tool_calls)
        and KEY not in message.response_metadata
        and bool(message.text.strip())
        and not is_json(message.text)
    )


def question(messages: Sequence[BaseMessage]) -> str:
    asked = [message.text for message in messages if isinstance(message, HumanMessage)]
    return _shortened(asked[-1], _QUESTION_CHARS) if asked else ""


def transcript(messages: Sequence[BaseMessage]) -> str | None:
    """The last turns up to the question, or None if the question opens the conversation."""
    turns = [m for m in messages if isinstance(m, HumanMessage | AIMessage) and m.text.strip()]
    while turns and isinstance(turns[-1], AIMessage):
        turns.pop()
    lines = [
        f"{'Assistant' if isinstance(m, AIMessage) else 'User'}: {_shortened(m.text, _TURN_CHARS)}"
        for m in turns[-_TURNS:]
    ]
    return "\n".join(lines) if len(lines) > 1 else None


def messages_in(state: Any) -> list[BaseMessage] | None:
    is_mapping = isinstance(state, Mapping)
    given = state.get("messages") if is_mapping else getattr(state, "messages", None)
    return None if given is None else convert_to_messages(given)


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _shortened(text: str, size: int) -> str:
    """Keeps both ends, where a long message says what it wants."""
    text = " ".join(text.split())
    return text if len(text) <= size else f"{text[: size // 2]} ... {text[-size // 2 :]}"
