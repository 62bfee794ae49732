"""What the tools of a conversation returned, as evidence."""

import re
from collections.abc import Iterator, Sequence

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from covegraph.agents import conversation
from covegraph.agents.arguments import Arguments, is_phrase, values_of
from covegraph.agents.content import text_of
from covegraph.evidence import chunks
from covegraph.results import Source
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import mentions, stems

VERIFYING_TOOL = "verify_facts"
_PROSE = re.compile(r"[.!?。](\s|$)")


def tool_results(messages: Sequence[BaseMessage], draft: str) -> Iterator[Source]:
    """A call that failed or found nothing gives an empty source, which supports nothing."""
    spans = sentence_spans(draft, headings=True)
    return _results(messages, [set(stems(draft[slice(*span)])) for span in spans])


def depend_on_reply(messages: Sequence[BaseMessage]) -> bool:
    """Whether they read otherwise for a reply that uses every argument than for one with none."""
    return list(_results(messages, None)) != list(_results(messages, []))


def _results(messages: Sequence[BaseMessage], reply: list[set[str]] | None) -> Iterator[Source]:
    question = conversation.question(messages)
    calls: dict[str | None, ToolCall] = {}
    phrases: list[str] = []
    for message in messages:
        if isinstance(message, AIMessage):
            calls |= {call["id"]: call for call in message.tool_calls}
        if not isinstance(message, ToolMessage):
            continue
        call = calls.get(message.tool_call_id)
        name, given = (call["name"], call["args"]) if call else (message.name or "tool", {})
        is_report = isinstance(message.artifact, dict) and conversation.KEY in message.artifact
        if is_report or name == VERIFYING_TOOL:  # it quotes the agent, wrong parts and all
            continue
        passages = _passages(message)
        arguments = Arguments(given, phrases, "\n".join(p.page_content for p in passages), reply)
        is_bare = len(passages) == 1 or conversation.is_json(message.text)
        about = [name.replace("_", " "), *arguments.subject(question)] if is_bare else []
        for text in [_headed(passage, arguments, about) for passage in passages] or [""]:
            yield Source(source=f"tool:{name}", text=text)
        phrases += filter(is_phrase, values_of(given))


def _passages(message: ToolMessage) -> list[Document]:
    if message.status == "error":
        return []
    blocks = [message.content] if isinstance(message.content, str) else message.content
    return chunks(Source(source="", text=text_of(block)) for block in blocks)


def _headed(passage: Document, arguments: Arguments, about: list[str]) -> str:
    """`about` is the tool's name and the subject, without which "49" would say nothing."""
    heading = passage.metadata.get("heading", "")
    text = arguments.cut_from(passage.page_content.removeprefix(heading).strip())
    heading = arguments.cut_from(heading)
    if not _PROSE.search(text) or not all(mentions(text, name) for name in about[1:]):
        heading = " ".join([*about, heading]).strip()
    return f"# {heading}\n{text}" if heading else text
