"""What the tests of covegraph.agents share: a verifier, and an agent's model."""

import asyncio
import json
import re
from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

import covegraph.agents
from tests.scripted import Scripted

FOLLOW_UP = Path(covegraph.agents.__file__).with_name("follow_up")
RESOLVED = "Where was Marie Curie born?"
USAGE = {"input_tokens": 7, "output_tokens": 5, "total_tokens": 12}


class Checker(Scripted):
    """Also resolves follow-up questions, and believes evidence that says Paris."""

    def __init__(self, **options):
        super().__init__(packs=[FOLLOW_UP], standalone=RESOLVED, **options)

    _explain = Scripted._answer

    def _judge(self, given):
        is_told = all("Paris" in given[name] for name in ("statement", "source"))
        return "True" if is_told else super()._judge(given)


class AgentModel(BaseChatModel):
    """Plays `replies` in turn to the agent, word by word, and answers a verifier as `checker`.

    It knows a verifier by its system prompt, so an agent that has one needs `verifies=False`.
    """

    replies: list
    checker: Checker
    verifies: bool

    def __init__(self, *replies, verifies=True):
        messages = [AIMessage(r) if isinstance(r, str) else r for r in replies]
        super().__init__(replies=messages, checker=Checker(), verifies=verifies)

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *_, **__):
        if self.verifies and messages[0].type == "system":
            reply = AIMessage(self.checker.respond("\n\n".join(m.text for m in messages)))
        else:
            reply = self.replies.pop(0)
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _stream(self, messages, *_, **__):
        reply = self._generate(messages).generations[0].message
        calls = [call | {"args": json.dumps(call["args"])} for call in reply.tool_calls]
        yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=calls))
        for word in re.findall(r"\S+\s*", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))


def calling(name, /, **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": "call-1"}])


def invoke(form, runnable, *arguments):
    if form == "sync":
        return runnable.invoke(*arguments)
    return asyncio.run(runnable.ainvoke(*arguments))


def stream(form, runnable, *arguments, **options):
    async def collect():
        return [event async for event in runnable.astream(*arguments, **options)]

    return (
        list(runnable.stream(*arguments, **options)) if form == "sync" else asyncio.run(collect())
    )
