"""Checks the last reply of a conversation. The node and the middleware are shells around this."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.constants import TAG_NOSTREAM

from covegraph.agents import conversation, outcome
from covegraph.agents.early import Early
from covegraph.agents.graphs import GraphOptions, Graphs, refuse_unknown
from covegraph.agents.outage import Required, VerifierOutage
from covegraph.agents.progress import Progress
from covegraph.errors import ModelError
from covegraph.models.loop import run_sync
from covegraph.results import Inputs, Source
from covegraph.runtime.compiler import load
from covegraph.runtime.state import total

_FOLLOW_UP = Path(__file__).with_name("follow_up")


class Options(GraphOptions, total=False):
    on_refuted: outcome.OnRefuted
    on_unsupported: outcome.OnUnsupported
    on_outage: outcome.OnOutage


class Verifier:
    def __init__(self, model: Any, options: Options) -> None:
        self.on_refuted = options.get("on_refuted", "correct")
        self.on_unsupported = options.get("on_unsupported", _on_unsupported(options))
        self.on_outage = options.get("on_outage", "error")
        refuse_unknown("option", list(options), list(Options.__annotations__))
        refuse_unknown("on_refuted", [self.on_refuted], get_args(outcome.OnRefuted))
        refuse_unknown("on_unsupported", [self.on_unsupported], get_args(outcome.OnUnsupported))
        refuse_unknown("on_outage", [self.on_outage], get_args(outcome.OnOutage))
        self.graphs = Graphs(model, options, correct=self.on_refuted != "refuse")
        self.follow_up = load(_FOLLOW_UP, model=Required(model))

    # Each form runs its graphs in its own way, because a host's checkpointer may have only one.
    def verify(
        self, history: Sequence[BaseMessage], reply: AIMessage, early: Early | None = None
    ) -> AIMessage:
        turn = _Turn(self, history, reply, early)
        try:
            if early and turn.check.needs_question:
                turn.known = run_sync(early.resolved())
            if asked := turn.follow_up():
                with suppress(ModelError):  # unreadable, so the question stands as it was asked
                    turn.resolved = self.follow_up.invoke(asked, hidden())
            return turn.checked(turn.graph.invoke(turn.inputs(), turn.config()))
        except VerifierOutage as error:
            return turn.failed(error)

    async def averify(
        self,
        history: Sequence[BaseMessage],
        reply: AIMessage,
        early: Early | None = None,
        given: Sequence[Source] = (),
    ) -> AIMessage:
        """`given` is evidence for this turn only."""
        # Tool results may be long.
        turn = await asyncio.to_thread(_Turn, self, history, reply, early, given)
        try:
            if early and turn.check.needs_question:
                turn.known = await early.resolved()
            if asked := turn.follow_up():
                with suppress(ModelError):
                    turn.resolved = await self.follow_up.ainvoke(asked, hidden())
            return turn.checked(await turn.graph.ainvoke(turn.inputs(), turn.config()))
        except VerifierOutage as error:
            return turn.failed(error)


def _on_unsupported(options: Options) -> outcome.OnUnsupported:
    if options.get("on_refuted") == "refuse":
        return "refuse"  # or a wrong figure would go out whenever the judge was merely unsure
    is_dropped_by_graph = (options.get("settings") or {}).get("unverified") == "drop"
    return "keep" if is_dropped_by_graph else "annotate"


class _Turn:
    def __init__(
        self,
        verifier: Verifier,
        history: Sequence[BaseMessage],
        reply: AIMessage,
        early: Early | None,
        given: Sequence[Source] = (),
    ) -> None:
        self.verifier, self.history, self.reply, self.early = verifier, history, reply, early
        self.question = conversation.question(history)
        self.check = verifier.graphs.check(history, self.question, str(reply.text), given)
        self.graph = self.check.graph
        self.resolved: Any = None  # the result of the follow-up graph
        self.known: Any = None  # the same, from before the reply was whole
        self.progress = early.progress if early else Progress()
        self.progress.start()

    def follow_up(self) -> Inputs | None:
        if not (transcript := conversation.transcript(self.history)):
            return None
        # Given a draft, the graph calls no model. It still runs, because a checkpoint knows the
        # graphs of a node by their order.
        settled = self.known["answer"] if self.known else self.question
        is_open = self.check.needs_question and not self.early
        return Inputs(query=transcript, draft=None if is_open else settled or None)

    def config(self) -> RunnableConfig:
        return hidden(self.progress, values=self.early.shared if self.early else {})

    def inputs(self) -> Inputs:
        question = self.resolved["answer"] if self.resolved else self.question
        return {**self.check.inputs, "query": question}

    def checked(self, result: Any) -> AIMessage:
        if self.resolved:
            runs = filter(None, [result, self.resolved, self.known])
            result = result | {"usage": total(run["usage"] for run in runs)}
        choices = self.verifier.on_refuted, self.verifier.on_unsupported
        return self._done(outcome.checked(self.reply, result, *choices))

    def failed(self, error: VerifierOutage) -> AIMessage:
        if self.verifier.on_outage == "error":
            raise error
        return self._done(outcome.unchecked(self.reply, error, self.verifier.on_outage))

    def _done(self, message: AIMessage) -> AIMessage:
        self.progress.send("done", action=message.response_metadata[conversation.KEY]["action"])
        return message


def hidden(*listeners: Progress, values: Mapping[str, Any] = {}) -> RunnableConfig:
    return {"tags": [TAG_NOSTREAM], "callbacks": list(listeners), "configurable": dict(values)}
