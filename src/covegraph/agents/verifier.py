"""Checks the last reply of a conversation. The node and the middleware are shells around this."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from typing_extensions import TypedDict

from covegraph.agents import conversation, outcome
from covegraph.agents.outage import Required, VerifierOutage
from covegraph.agents.progress import Progress
from covegraph.errors import InputError, ModelError, suggest
from covegraph.results import Inputs
from covegraph.spec.compiler import Evidence, load
from covegraph.spec.state import Compiled, total

# A reply loses only what is refuted, and what the evidence does not cover is checked without it.
_DEFAULTS = {"unverified": "keep", "fallback": True}
_FOLLOW_UP = Path(__file__).with_name("follow_up")


class GraphOptions(TypedDict, total=False):
    """As for `covegraph.load`. The graph is `grounded` by default."""

    graph: str | Path
    task: str | Path
    judge: Any
    evidence: Evidence
    settings: Mapping[str, Any]


class Options(GraphOptions, total=False):
    on_refuted: outcome.OnRefuted
    on_outage: outcome.OnOutage


def load_for_review(model: Any, options: GraphOptions) -> Compiled:
    """The graph, set up for text that someone else wrote."""
    return load(
        options.get("graph", "grounded"),
        task=options.get("task"),
        model=Required(model),
        judge=options.get("judge"),
        evidence=options.get("evidence"),
        settings=options.get("settings"),
        defaults=_DEFAULTS,
    )


def refuse_unknown(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"Unknown {what} '{name}'. {suggest(str(name), known)}")


class Verifier:
    def __init__(self, model: Any, options: Options) -> None:
        self.on_refuted = options.get("on_refuted", "correct")
        self.on_outage = options.get("on_outage", "error")
        refuse_unknown("option", list(options), list(Options.__annotations__))
        refuse_unknown("on_refuted", [self.on_refuted], get_args(outcome.OnRefuted))
        refuse_unknown("on_outage", [self.on_outage], get_args(outcome.OnOutage))
        self.graph = load_for_review(model, options)
        self.follow_up = load(_FOLLOW_UP, model=Required(model))

    # Each form runs its graphs in its own way, because a host's checkpointer may have only one.
    def verify(self, history: Sequence[BaseMessage], reply: AIMessage) -> AIMessage:
        turn = _Turn(self, history, reply)
        try:
            if turn.transcript:
                with suppress(ModelError):  # unreadable, so the question stands as it was asked
                    turn.resolved = self.follow_up.invoke({"query": turn.transcript}, hidden())
            return turn.checked(self.graph.invoke(turn.inputs(), hidden(turn.progress)))
        except VerifierOutage as error:
            return turn.failed(error)

    async def averify(self, history: Sequence[BaseMessage], reply: AIMessage) -> AIMessage:
        turn = _Turn(self, history, reply)
        try:
            if turn.transcript:
                with suppress(ModelError):
                    asked = {"query": turn.transcript}
                    turn.resolved = await self.follow_up.ainvoke(asked, hidden())
            return turn.checked(await self.graph.ainvoke(turn.inputs(), hidden(turn.progress)))
        except VerifierOutage as error:
            return turn.failed(error)


class _Turn:
    def __init__(self, verifier: Verifier, history: Sequence[BaseMessage], reply: AIMessage):
        self.verifier, self.history, self.reply = verifier, history, reply
        self.transcript = conversation.transcript(history)
        self.resolved: Any = None  # the result of the follow-up graph
        self.progress = Progress()
        self.progress.send("start")

    def inputs(self) -> Inputs:
        return Inputs(
            query=self.resolved["answer"] if self.resolved else conversation.question(self.history),
            draft=str(self.reply.text),
            evidence=conversation.evidence(self.history),
        )

    def checked(self, result: Any) -> AIMessage:
        if self.resolved:
            result = result | {"usage": total([result["usage"], self.resolved["usage"]])}
        return self._done(outcome.checked(self.reply, result, self.verifier.on_refuted))

    def failed(self, error: VerifierOutage) -> AIMessage:
        if self.verifier.on_outage == "error":
            raise error
        return self._done(outcome.unchecked(self.reply, error, self.verifier.on_outage))

    def _done(self, message: AIMessage) -> AIMessage:
        self.progress.send("done", action=message.response_metadata[conversation.KEY]["action"])
        return message


def hidden(*listeners: Progress) -> RunnableConfig:
    return {"tags": [TAG_NOSTREAM], "callbacks": list(listeners)}
