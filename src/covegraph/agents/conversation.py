"""What a conversation gives the check of its last reply: the question, and the evidence."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

from covegraph.results import Source
from covegraph.text.sentences import sentence_spans

KEY = "cove"  # of the report, in a reply's metadata and in the tool's artifact

_TURNS, _TURN_CHARS = 6, 400  # of the history that a follow-up is resolved from
_QUESTION_CHARS = 1000  # the question is part of every planning prompt
_NAME_WORDS = 4

_REQUEST = re.compile(
    r"[?？؟]\W*$|^\W*((and|but|so|now|also|then|ok|okay|hi|hello|hey|in|on|at)\W+)*"
    r"(who|whom|whose|what|when|where|which|why|how|is|are|was|were|do|does|did|has|have|can|could"
    r"|would|will|should|tell|explain|describe|name|list|give|write|show|find|look|search|say|help"
    r"|summari[sz]e|compare|discuss|remind|suppose|assume|imagine|pretend|given|since|if|let)\b"
    r"|\b(please|(tell|show|give) (me|us)|wonder\w*|curious|to know|i (think|thought|heard|read"
    r"|believe|guess))\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(true|false|right|wrong|correct|accurate|really|sure)\b[^.!]*\?"
    r"|\b(is|was)(n['’]t)? (it|that|this)( so)?\?|\btrue or false\b|\bis (it|that|this) true\b"
    r"|(^|[.!?]\s+|\b(please|you) )(fact.?check|check|verify|confirm)\b",
    re.IGNORECASE | re.MULTILINE,
)


def is_answer(message: BaseMessage) -> bool:
    """Whether it is prose for the user: no tool call, no structured output, not yet checked."""
    return (
        isinstance(message, AIMessage)
        and not (message.tool_calls or message.invalid_tool_calls)
        and KEY not in message.response_metadata
        and bool(message.text.strip())
        and _structure(message.text) is None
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


def evidence(messages: Sequence[BaseMessage]) -> list[Source]:
    """What tools returned and what the user stated. The agent's own words are never evidence."""
    calls = {c["id"]: c for m in messages if isinstance(m, AIMessage) for c in m.tool_calls}
    sources = []
    for message in messages:
        # Middleware that summarises earlier replies poses as the user, and marks its messages.
        if isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            sources.append(Source(source="user", text=_statements(message.text)))
        elif isinstance(message, ToolMessage) and _is_finding(message):
            sources.append(_finding(message, calls.get(message.tool_call_id)))
    return [source for source in sources if source["text"].strip()]


def _statements(text: str) -> str:
    """Leaves out what is only asked, presupposed by a request, or put up for checking."""
    if _DOUBT.search(text):
        return ""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return " ".join(sentence for sentence in sentences if not _REQUEST.search(sentence))


def _is_finding(message: ToolMessage) -> bool:
    # The verifying tool quotes the agent's text, wrong parts and all.
    quotes_agent = isinstance(message.artifact, dict) and KEY in message.artifact
    return message.status != "error" and not quotes_agent


def _finding(message: ToolMessage, call: ToolCall | None) -> Source:
    name = call["name"] if call else message.name or "tool"
    data = _structure(message.text)
    # Indented or fenced text would be taken for code, and cut by lines instead of sentences.
    text = re.sub(r"(?m)^[ \t]*(```.*)?", "", message.text)
    paragraphs = [text] if data is None else list(_records(data))
    if call and text.strip() and (data is not None or not re.search(r"[.!?。](\s|$)", text)):
        # A bare value means nothing without what was looked up. An argument longer than a
        # name is left out, because it may be the agent's own guess.
        names = [str(v) for v in call["args"].values() if len(str(v).split()) <= _NAME_WORDS]
        subject = " ".join([name.replace("_", " "), *names])
        paragraphs = [f"{subject}: {paragraph}" for paragraph in paragraphs]
    return Source(source=f"tool:{name}", text="\n\n".join(paragraphs))


def _records(data: Any, label: str = "") -> Iterator[str]:
    """JSON as one paragraph for each object, so that a long result is searched in parts."""
    fields = data.items() if isinstance(data, dict) else ((label, item) for item in data)
    plain = []
    for key, value in fields:
        name = key.replace("_", " ")
        if isinstance(value, dict | list):
            yield from _records(value, name)
        else:
            plain.append(f"{name}: {value}" if isinstance(data, dict) else str(value))
    if plain:
        yield f"{label} {'; '.join(plain)}".strip()


def _structure(text: str) -> dict[str, Any] | list[Any] | None:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict | list) else None


def _shortened(text: str, size: int) -> str:
    """Keeps both ends, where a long message says what it wants."""
    text = " ".join(text.split())
    return text if len(text) <= size else f"{text[: size // 2]} ... {text[-size // 2 :]}"
