"""Compiles sibling nodes into LangGraph nodes. A map's sub-graph is another level."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextvars import Context
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._runnable import RunnableCallable
from langgraph.constants import END as LANGGRAPH_END
from langgraph.constants import START
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send

from covegraph import limits
from covegraph.errors import LimitError, ModelError
from covegraph.models.loop import run_sync
from covegraph.spec.callbacks import blind_config
from covegraph.spec.graph_file import Entry
from covegraph.spec.node import END, Fanout, Node
from covegraph.spec.routes import routes
from covegraph.spec.state import BranchState, Frame, new_frame, total, with_draft
from covegraph.spec.step import Resources, Step

Builder = StateGraph[Any, Any, Any, Any]
Compiled = CompiledStateGraph[Any, Any, Any, Any]

# LangGraph would give `invoke` a few threads only, and a graph in a pipe 25 steps.
WIDE: RunnableConfig = {"max_concurrency": 160, "recursion_limit": 100_000}


def both_ways(function: Callable[[Any, RunnableConfig], Awaitable[Any]]) -> RunnableCallable:
    """An async function as a node that `invoke` can call too."""

    async def awaited(state: Any, config: RunnableConfig) -> Any:
        return await function(state, config)

    def blocking(state: Any, config: RunnableConfig) -> Any:
        return run_sync(awaited(state, config))

    return RunnableCallable(blocking, awaited, trace=False)


@dataclass
class Level:
    entries: list[Entry]
    resources: Resources
    reads: Mapping[str, set[str]]
    exit: str  # the LangGraph node that follows the last one
    blind: bool = False

    def __post_init__(self) -> None:
        self.routes = routes(self.entries)
        self.by_name = {entry.name: entry for entry in self.entries}

    def add_to(self, builder: Builder) -> None:
        for entry in self.entries:
            builder.add_node(
                entry.name,
                both_ways(partial(self._run, entry)),
                input_schema=BranchState,
                destinations=self.destinations([b.to for b in self.routes[entry.name]]),
            )
            if isinstance(entry.node, Fanout):
                builder.add_node(_each(entry), self._branch_node(entry, entry.node))
                builder.add_edge(_each(entry), entry.name)

    def destinations(self, names: list[str]) -> tuple[str, ...]:
        """The LangGraph nodes that `enter` can lead to, for drawing."""
        found = [self.exit if name == END else name for name in names]
        return (*found, *(_each(e) for e in self.entries if e.name in names and e.children))

    def enter(self, name: str, frame: Frame) -> str | list[Send]:
        """Where LangGraph goes to run a node. A map starts with its branches, if it has any."""
        if name == END:
            return self.exit
        entry = self.by_name[name]
        step = self._step(entry, frame, {})
        if not isinstance(node := entry.node, Fanout) or _skipped(node, step):
            return name
        branches = node.branches(step)
        if len(branches) > limits.CLAIMS:
            raise LimitError(
                f"Node '{entry.path}' has {len(branches):,} items, over the limit of "
                f"{limits.CLAIMS:,}. Split the text."
            )
        shared = {} if node.blind else step.variables
        budget = frame["budget"] // max(len(branches), 1)
        frames = [
            new_frame(frame["task"], shared | own, [*frame["branch"], index], budget)
            for index, own in enumerate(branches)
        ]
        return [Send(_each(entry), {"cove_frame": frame}) for frame in frames] or name

    def _step(self, entry: Entry, frame: Frame, config: RunnableConfig) -> Step:
        known = frame["variables"]
        variables = {name: known[name] for name in self.reads[entry.path] if name in known}
        return Step(
            path=entry.path,
            variables=variables | {"settings": self.resources.settings},
            pack=self.resources.packs[frame["task"]],
            resources=self.resources,
            config=config,
            branch=frame["branch"],
            blind=self.blind,
            budget=frame["budget"],
        )

    async def _run(self, entry: Entry, state: BranchState, config: RunnableConfig) -> Command[str]:
        frame = state["cove_frame"].copy()
        step = self._step(entry, frame, config)
        branches = state.get("cove_branches", [])
        try:
            value = await self._value(entry, step, frame, branches)
        except ModelError as error:
            if not frame["branch"]:
                raise
            step.problem(str(error))
            written, following = {"note": str(error)}, END
        else:
            written = with_draft({}, value) if entry.path == "draft" else {entry.name: value}
            step.variables |= written
            following = self._follow(entry, step, frame)
        if entry.path == "draft":
            await step.report("draft", written["draft"])
        for problem in step.problems:
            await step.report("problem", problem)
        spent = total([step.usage, *(branch["usage"] for branch in branches)])
        frame["variables"] = frame["variables"] | written
        frame["budget"] -= spent["calls"]
        frame["usage"] = total([frame["usage"], spent])
        below = [problem for branch in branches for problem in branch["problems"]]
        frame["problems"] = list(dict.fromkeys([*frame["problems"], *below, *step.problems]))
        return Command(update={"cove_frame": frame}, goto=self.enter(following, frame))

    async def _value(self, entry: Entry, step: Step, frame: Frame, branches: Any) -> Any:
        node = entry.node
        assert node
        if entry.path == "draft" and "draft" in frame["variables"] and not frame["taken"]:
            return frame["variables"]["draft"]
        if _skipped(node, step):
            return step.evaluate(node.otherwise)
        await step.report("visit", entry.path)
        if isinstance(node, Fanout):
            return node.gather(step, [branch["variables"] for branch in branches])
        value = await node.run(step)
        if entry.path == "draft" and not (isinstance(value, str) and value.strip()):
            raise ModelError("The draft came out empty. Reword the query, or try another model.")
        return value

    def _follow(self, entry: Entry, step: Step, frame: Frame) -> str:
        *conditional, last = self.routes[entry.name]
        for index, branch in enumerate(conditional):
            key = f"{entry.name}.{index}"
            times = frame["taken"].get(key, 0)
            if times != branch.at_most and (branch.when is None or step.evaluate(branch.when)):
                if branch.at_most:
                    frame["taken"] = frame["taken"] | {key: times + 1}
                return branch.to
        return last.to

    def _branch_node(self, entry: Entry, node: Fanout) -> RunnableCallable:
        level = Level(
            entry.children, self.resources, self.reads, LANGGRAPH_END, self.blind or node.blind
        )
        graph = level._compile(entry.path)

        def finished(state: BranchState) -> dict[str, Frame]:
            frame = state["cove_frame"].copy()
            names = [*level.by_name, *frame["variables"].keys() & {"note"}]
            frame["variables"] = {name: frame["variables"].get(name) for name in names}
            return {"cove_branches": frame}

        async def blind(state: BranchState, config: RunnableConfig) -> dict[str, Frame]:
            # Only a fresh context cuts the routes to the parent's state and checkpointer.
            isolated = graph.ainvoke(state, blind_config(config) | WIDE)
            return finished(await asyncio.create_task(isolated, context=Context()))

        async def sighted(state: BranchState, config: RunnableConfig) -> dict[str, Frame]:
            return finished(await graph.ainvoke(state, config | WIDE))

        def sighted_blocking(state: BranchState, config: RunnableConfig) -> dict[str, Frame]:
            # Stays on the caller's side, because a checkpointer may have no async methods.
            return finished(graph.invoke(state, config | WIDE))

        if node.blind:
            return both_ways(blind)
        return RunnableCallable(sighted_blocking, sighted, trace=False)

    def _compile(self, name: str) -> Compiled:
        builder: Builder = StateGraph(BranchState)
        self.add_to(builder)
        first = self.entries[0]
        if first.children:
            builder.add_conditional_edges(
                START,
                lambda state: self.enter(first.name, state["cove_frame"]),
                list(self.destinations([first.name])),
            )
        else:
            builder.add_edge(START, first.name)
        return builder.compile(name=name)


def _each(entry: Entry) -> str:
    return f"{entry.name}.each"


def _skipped(node: Node, step: Step) -> bool:
    return node.when is not None and not step.evaluate(node.when)
