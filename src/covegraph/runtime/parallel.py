"""Runs a map's branches at once, as LangGraph tasks, so a checkpointer keeps each finished one."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated

from langchain_core.runnables import RunnableConfig
from langgraph.channels import Topic
from langgraph.constants import START
from langgraph.graph import StateGraph
from langgraph.types import Send
from typing_extensions import TypedDict

from covegraph.runtime.async_node import AsyncNode
from covegraph.runtime.state import Builder, Frame, LevelState

# LangGraph looks over all of a step's tasks whenever one ends, which is quadratic.
GROUP = 128
GROUPS_AT_ONCE = 3


class _State(TypedDict):
    cove_frames: list[Frame]
    cove_done: Annotated[Sequence[Frame], Topic(Frame, accumulate=True)]


class Parallel:
    def __init__(
        self, name: str, branch: Callable[[Frame, RunnableConfig], Awaitable[Frame]]
    ) -> None:
        async def each(state: LevelState, config: RunnableConfig) -> dict[str, Frame]:
            return {"cove_done": await branch(state["cove_frame"], config)}

        async def group(state: _State, config: RunnableConfig) -> dict[str, list[Frame]]:
            return {"cove_done": await self.run(state["cove_frames"], config)}

        builder: Builder = StateGraph(_State)
        builder.add_node("each", AsyncNode(each))
        builder.add_node("group", AsyncNode(group))
        builder.add_conditional_edges(START, _send, ["each", "group"])
        self.graph = builder.compile(name=name)

    async def run(self, frames: list[Frame], config: RunnableConfig) -> list[Frame]:
        """What each frame has become, in order."""
        width: RunnableConfig = {
            "max_concurrency": GROUP if len(frames) <= GROUP else GROUPS_AT_ONCE
        }
        state = await self.graph.ainvoke({"cove_frames": frames}, config | width)
        return list(state["cove_done"])


async def _send(state: _State) -> list[Send]:
    frames = state["cove_frames"]
    if len(frames) <= GROUP:
        return [Send("each", {"cove_frame": frame}) for frame in frames]
    starts = range(0, len(frames), GROUP)
    return [Send("group", {"cove_frames": frames[start : start + GROUP]}) for start in starts]
