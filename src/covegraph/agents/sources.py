"""Ranks what a conversation holds. The agent's own words are never among it."""

from collections.abc import Sequence
from typing import Literal

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from covegraph.agents.conversation import question
from covegraph.agents.system_prompt import bears_on
from covegraph.agents.tool_results import tool_results
from covegraph.results import Source
from covegraph.text.edits import replace_passages
from covegraph.text.sentences import sentence_spans

SystemPrompt = Literal["auto", "evidence", "ignore"]


def evidence(
    messages: Sequence[BaseMessage], draft: str, system_prompt: SystemPrompt, has_documents: bool
) -> list[Source]:
    """What tools returned, and the system prompt unless it would be evidence in name only."""
    found = list(tool_results(messages, draft))
    prompts = _texts(messages, SystemMessage) if system_prompt != "ignore" else []
    is_alone = system_prompt == "auto" and not (found or has_documents)
    if is_alone and not bears_on("\n".join(prompts), f"{question(messages)}\n{draft}"):
        return []
    return found + [Source(source="system", text=text) for text in prompts]


def may_gain_prompt(messages: Sequence[BaseMessage], system_prompt: SystemPrompt) -> bool:
    """For a turn with no evidence so far: whether more of the reply could give it some."""
    return system_prompt == "auto" and bool(_texts(messages, SystemMessage))


def hearsay(messages: Sequence[BaseMessage]) -> list[Source]:
    """What users wrote, which can spare a claim but never decides one."""
    said = map(_without_questions, _texts(messages, HumanMessage))
    return [Source(source="user", text=text, trusted=False) for text in said if text.strip()]


def _texts(messages: Sequence[BaseMessage], kind: type[BaseMessage]) -> list[str]:
    # Middleware that summarises the agent's replies poses as another role, and marks its messages.
    own = (m for m in messages if isinstance(m, kind) and "lc_source" not in m.additional_kwargs)
    return list(dict.fromkeys(str(message.text) for message in own if message.text.strip()))


def _without_questions(text: str) -> str:
    said = [(span, text[slice(*span)]) for span in sentence_spans(text)]
    return replace_passages(text, [(span, "" if _asks(each) else each) for span, each in said])


def _asks(sentence: str) -> bool:
    return sentence.rstrip("!\"'”’)*_ ").endswith(("?", "？", "؟"))
