"""A chat completion from the upstream model, with its text checked as the middleware would."""

import asyncio
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages

from covegraph.agents import outcome
from covegraph.agents.conversation import KEY, is_answer
from covegraph.agents.early import Early
from covegraph.agents.verifier import Verifier
from covegraph.errors import InputError
from covegraph.models.completion import Json
from covegraph.models.served import ServedModel
from covegraph.runtime.streaming.tasks import discard
from covegraph.serve.metrics import Metrics
from covegraph.serve.shapes import ChatRequest, sources


@dataclass(frozen=True)
class Proxy:
    model: ServedModel
    verifier: Verifier
    metrics: Metrics


class Exchange:
    """One request. Making it refuses what could not be checked, before the model is called."""

    def __init__(self, proxy: Proxy, request: ChatRequest) -> None:
        self.proxy, self.request = proxy, request
        self.history, self.evidence = _history(request.messages), sources(request.evidence)
        proxy.verifier.graphs.refuse_unread(self.evidence)
        self.head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time())}

    async def completion(self) -> Json:
        return await self.checked(await self.proxy.model.relay(self.request.for_upstream()), {})

    async def checked(self, completion: Json, early: Mapping[int, Early]) -> Json:
        checks = [
            asyncio.create_task(self._choice(choice, early.get(choice["index"])))
            for choice in completion["choices"]
        ]
        try:
            choices = await asyncio.gather(*checks)
        finally:
            for check in checks:
                discard(check)
        report = choices[0][KEY] if choices[1:] else choices[0].pop(KEY)
        given = {name: value for name, value in completion.items() if value not in ("", None)}
        return self.head | given | {"object": "chat.completion", "choices": choices, KEY: report}

    async def _choice(self, choice: Json, early: Early | None) -> Json:
        message, verifier = choice["message"], self.proxy.verifier
        reply = AIMessage(message.get("content") or "")
        # What came before a tool call may have gone out corrected, and then the rest must be too.
        is_begun = early is not None and not reply.text.startswith(early.release.sent)
        if is_answer(reply) and (is_begun or not self._is_for_a_program(message)):
            sent = await verifier.averify(self.history, reply, early, self.evidence)
            report = sent.response_metadata[KEY]
            if sent.text != reply.text:  # the logprobs spell the draft
                choice = choice | {"message": message | {"content": sent.text}, "logprobs": None}
        else:
            report = outcome.report(outcome.nothing_checked(reply.text)) | {"action": "unchecked"}
        self.proxy.metrics.replies.labels(report["action"]).inc()
        self.proxy.metrics.claims(report["claims"])
        return choice | {KEY: report}

    def _is_for_a_program(self, message: Json) -> bool:
        asked = (self.request.model_extra or {}).get("response_format")
        is_asked = isinstance(asked, dict) and asked.get("type") != "text"
        is_structured = is_asked and message["content"].lstrip().startswith(("{", "["))
        return bool(is_structured or message.get("tool_calls") or message.get("function_call"))


def _history(messages: list[Json]) -> list[BaseMessage]:
    history = []
    for position, message in enumerate(messages):
        try:
            history += convert_to_messages([message | {"content": message.get("content") or ""}])
        except (ValueError, LookupError, TypeError, AttributeError, NotImplementedError):
            raise InputError(
                f"'messages.{position}' is not one of OpenAI's messages. Check its role, its "
                "content, and any tool_calls or tool_call_id."
            ) from None
    return history
