"""Compiles sibling nodes into LangGraph nodes. A map's sub-graph is another level."""

import asyncio
from collections.abc import Mapping
from contextvars import Context
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.constants import END as LANGGRAPH_END
from langgraph.constants import START
from langgraph.graph import StateGraph
from langgraph.types import Checkpointer, Command

from covegraph import limits
from covegraph.errors import LimitError, ModelError
from covegraph.results import Usage
from covegraph.runtime.async_node import AsyncNode
from covegraph.runtime.callbacks import blind_config, early_config
from covegraph.runtime.parallel import Parallel
from covegraph.runtime.state import (
    Builder,
    Compiled,
    Frame,
    LevelState,
    new_frame,
    total,
    with_draft,
)
from covegraph.runtime.step import Resources, Step
from covegraph.runtime.streaming.ahead import EARLY, Ahead
from covegraph.runtime.streaming.answer import AnswerStream
from covegraph.spec.graph_file import Entry
from covegraph.spec.node import END, Fanout
from covegraph.spec.routes import routes

# LangChain would give a graph in a pipe 25 steps. Loops have their own bounds.
STEPS: RunnableConfig = {"recursion_limit": 100_000}


@dataclass
class Level:
    entries: list[Entry]
    resources: Resources
    reads: Mapping[str, set[str]]
    exit: str = LANGGRAPH_END  # the LangGraph node that follows the last one
    blind: bool = False
    place: tuple[int, ...] = ()  # of the map that it is in
    streams: frozenset[str] = frozenset()  # the tasks for which it can run on a draft's opening

    def __post_init__(self) -> None:
        self.routes = routes(self.entries)
        self.places = {entry.name: (*self.place, n) for n, entry in enumerate(self.entries)}
        self.maps = {
            entry.name: Branches(self, entry, entry.node)
            for entry in self.entries
            if isinstance(entry.node, Fanout)
        }

    def compile(self, builder: Builder, name: str, checkpointer: Checkpointer = None) -> Compiled:
        """Adds the nodes to a builder that already leads to the first one."""
        for entry in self.entries:
            builder.add_node(
                entry.name,
                AsyncNode(partial(self._node, entry)),
                input_schema=LevelState,
                destinations=tuple(self._target(branch.to) for branch in self.routes[entry.name]),
            )
        graph = builder.compile(checkpointer, name=name)
        for key, branches in self.maps.items():
            graph.nodes[key].subgraphs = [branches.parallel.graph]  # for `xray` and `get_state`
        return graph

    async def run(self, entry: Entry, frame: Frame, config: RunnableConfig) -> tuple[Frame, str]:
        """Runs one node. Returns the frame after it, and the node that follows."""
        frame = frame.copy()
        step = self._step(entry, frame, config)
        try:
            value = await self._value(entry, step, frame)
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
            if step.on_draft:
                step.on_draft(written["draft"])
            await step.report("draft", written["draft"])
        for problem in step.problems:
            await step.report("problem", problem)
        frame["variables"] = frame["variables"] | written
        if frame["branch"]:
            frame["calls"] = [*frame.get("calls", []), *sorted(step.calls)]
        _charge(frame, step.usage, step.problems)
        return frame, following

    async def run_early(self, frame: Frame, config: RunnableConfig) -> Frame:
        """Runs all but the draft on an opening of it. Listeners hear only of the branches."""
        unheard: RunnableConfig = {"configurable": {EARLY: early_config(config)}}
        for entry in self.entries:
            if entry.path != "draft":
                frame, _ = await self.run(entry, frame, unheard)
        return frame

    async def _node(self, entry: Entry, state: LevelState, config: RunnableConfig) -> Command[str]:
        frame, following = await self.run(entry, state["cove_frame"], config)
        return Command(update={"cove_frame": frame}, goto=self._target(following))

    def _target(self, name: str) -> str:
        return self.exit if name == END else name

    def _step(self, entry: Entry, frame: Frame, config: RunnableConfig) -> Step:
        known = frame["variables"]
        variables = {name: known[name] for name in self.reads[entry.path] if name in known}
        stream = AnswerStream.of(config, self) if entry.path == "draft" else None
        return Step(
            path=entry.path,
            place=self.places[entry.name],
            variables=variables | {"settings": self.resources.settings},
            pack=self.resources.packs[frame["task"]],
            resources=self.resources,
            config=config,
            branch=frame["branch"],
            blind=self.blind,
            budget=frame["budget"],
            on_draft=stream.hear if stream else None,
        )

    async def _value(self, entry: Entry, step: Step, frame: Frame) -> Any:
        node = entry.node
        assert node
        if entry.path == "draft" and "draft" in frame["variables"] and not frame["taken"]:
            return frame["variables"]["draft"]
        if node.when is not None and not step.evaluate(node.when):
            return step.evaluate(node.otherwise)
        await step.report("visit", entry.path)
        if entry.name in self.maps:
            return await self.maps[entry.name].run(step, frame)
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


class Branches:
    """A map's sub-graph, run once for each item."""

    def __init__(self, parent: Level, entry: Entry, node: Fanout) -> None:
        self.node, self.streams = node, parent.streams
        self.level = Level(
            entry.children,
            parent.resources,
            parent.reads,
            blind=parent.blind or node.blind,
            place=parent.places[entry.name],
        )
        self.reads = {name for child in entry.children for name in parent.reads[child.path]}
        builder: Builder = StateGraph(LevelState)
        builder.add_edge(START, entry.children[0].name)
        self.graph = self.level.compile(builder, entry.path)
        self.parallel = Parallel(entry.path, self._branch)
        self.parallel.graph.nodes["each"].subgraphs = [self.graph]

    async def run(self, step: Step, frame: Frame) -> Any:
        """The map's value. What its branches spent is charged to `frame`."""
        frames = self._frames(step, frame)
        if early := step.config.get("configurable", {}).get(EARLY):
            frames = await asyncio.gather(*(self._branch(each, early) for each in frames))
        elif len(frames) == 1:  # nothing to run beside it
            frames = [await self._branch(frames[0], step.config)]
        elif frames:
            frames = await self.parallel.run(frames, step.config)
        problems = [problem for done in frames for problem in done["problems"]]
        _charge(frame, total(done["usage"] for done in frames), problems)
        step.branch_calls = [done.get("calls", []) for done in frames]
        step.calls.update(*step.branch_calls)
        return self.node.gather(step, [done["variables"] for done in frames])

    def _frames(self, step: Step, frame: Frame) -> list[Frame]:
        branches = self.node.branches(step)
        # Nested maps multiply, so a branch counts against the calls left even if it makes none.
        if len(branches) > (most := min(limits.CLAIMS, frame["budget"])):
            raise LimitError(
                f"Node '{step.path}' has {len(branches):,} items, over the limit of "
                f"{most:,}. Split the text."
            )
        # Only what a branch reads, or each of its checkpoints would hold every item.
        seen = set() if self.node.blind else self.reads & step.variables.keys()
        shared = {name: step.variables[name] for name in seen}
        budget = frame["budget"] // max(len(branches), 1)
        return [
            new_frame(frame["task"], shared | own, [*frame["branch"], index], budget)
            for index, own in enumerate(branches)
        ]

    async def _branch(self, frame: Frame, config: RunnableConfig) -> Frame:
        if frame["task"] in self.streams and (ahead := Ahead.of(config)):
            return await ahead.share(self, frame, partial(self._own_branch, frame, config))
        return await self._own_branch(frame, config)

    async def _own_branch(self, frame: Frame, config: RunnableConfig) -> Frame:
        if self.node.blind:
            # Only a fresh context cuts the routes to the parent's state and checkpointer.
            isolated = self._blind(frame, blind_config(config))
            frame = await asyncio.create_task(isolated, context=Context())
        else:
            frame = await self._through_graph(frame, config)
        names = [*self.level.routes, *frame["variables"].keys() & {"note"}]
        return {**frame, "variables": {name: frame["variables"].get(name) for name in names}}

    async def _blind(self, frame: Frame, config: RunnableConfig) -> Frame:
        first, *others = self.level.entries
        if others or (first.node and first.node.next):
            return await self._through_graph(frame, config)
        # Most calls are made here, and a graph around one node would double their cost.
        var_child_runnable_config.set(config)
        return (await self.level.run(first, frame, config))[0]

    async def _through_graph(self, frame: Frame, config: RunnableConfig) -> Frame:
        state = await self.graph.ainvoke({"cove_frame": frame}, config | STEPS)
        after: Frame = state["cove_frame"]
        return after


def _charge(frame: Frame, usage: Usage, problems: list[str]) -> None:
    frame["budget"] -= usage["calls"]
    frame["usage"] = total([frame["usage"], usage])
    frame["problems"] = list(dict.fromkeys([*frame["problems"], *problems]))
