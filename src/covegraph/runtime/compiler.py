"""`load`: from a YAML file to a plain LangGraph graph."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from langgraph.constants import END, START
from langgraph.graph import StateGraph
from langgraph.types import Checkpointer

from covegraph.errors import InputError
from covegraph.evidence import as_retriever
from covegraph.models import connect, connect_judge
from covegraph.results import Result
from covegraph.runtime.async_node import AsyncNode
from covegraph.runtime.cove_graph import as_cove_graph
from covegraph.runtime.ends import first_frame, result
from covegraph.runtime.level import STEPS, Level
from covegraph.runtime.loaded import Loaded, origin, remember
from covegraph.runtime.state import Builder, Compiled, LevelState, RunInputs, RunOutputs
from covegraph.runtime.step import Resources
from covegraph.runtime.streaming.answer import AnswerStream
from covegraph.runtime.streaming.streamable import streamable_tasks
from covegraph.spec.checking import check

Evidence = str | Path | Sequence[str | Path] | BaseRetriever


def load(
    graph: str | Path | None = None,
    *,
    task: str | Path | None = None,
    model: Any = None,
    verifier: Any = None,
    judge: Any = None,
    evidence: Evidence | None = None,
    without: str | Path | int | None = None,
    settings: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
    checkpointer: Checkpointer = None,
) -> Compiled:
    """Checks a graph and compiles it. No model is loaded or contacted until it runs.

    Args:
        graph: A built-in name or a YAML file. By default `gated`, or `grounded` with evidence.
        task: A built-in pack or a folder. By default one is chosen for each query.
        model: A name such as `tgi:URL`, or a LangChain model. By default $COVE_MODEL or `local:`.
        verifier: The model for every step but the draft, if it is another.
        judge: `nli`, `nli:REPO` or a model. By default `nli` beside `local:`, or else the verifier.
        evidence: Documents or folders of them, or a LangChain retriever.
        without: The file under check, by path or descriptor. It is left out of those files.
        settings: Overrides for the graph's `settings`.
        defaults: Like `settings`, but ignored where the graph has no such setting.
        checkpointer: Any LangGraph checkpointer.
    """
    defaults = {"judged": judge is not None, **(defaults or {})}
    checked = check(graph or ("grounded" if evidence else "gated"), task, settings, defaults)
    if evidence and not checked.retrieves:
        raise InputError(
            f"Graph '{checked.graph.name}' would ignore the evidence. Use 'grounded', "
            "or add a 'retrieve' node."
        )
    if judge is not None and "judge" not in checked.needs:
        raise InputError(
            f"Graph '{checked.graph.name}' would ignore the judge. Use 'gated' or "
            "'factor_revise', or add a 'judge' node."
        )
    drafter = connect(model)
    models = {
        "drafter": drafter,
        "verifier": drafter if verifier is None else connect(verifier, role="verifier"),
    }
    if "judge" in checked.needs:
        models["judge"] = connect_judge(judge, models["verifier"])
    retriever = as_retriever(evidence, without=without) if evidence else None
    resources = Resources(checked.packs, models, retriever, checked.graph.settings)
    streams = streamable_tasks(checked)
    level = Level(checked.graph.entries, resources, checked.reads, "_finish", streams=streams)
    loaded = Loaded(checked, models, level)
    compiled = _compile(loaded, checkpointer)
    remember(compiled.builder, loaded)
    return as_cove_graph(compiled).with_config(STEPS)


def can_stream(graph: Compiled, inputs: Mapping[str, Any]) -> bool:
    loaded = origin(graph)
    frame = first_frame(inputs, loaded.checked.graph, loaded.checked.packs)
    return frame["task"] in loaded.level.streams


async def preview(
    loaded: Loaded, inputs: Mapping[str, Any], task: str, config: RunnableConfig
) -> Result:
    """The result for a draft that is the opening of another, whose run shares the branches."""
    graph = loaded.checked.graph
    frame = first_frame(inputs, graph, {task: loaded.checked.packs[task]})
    return result(await loaded.level.run_early(frame, config), graph)


def _compile(loaded: Loaded, checkpointer: Checkpointer) -> Compiled:
    graph, level = loaded.checked.graph, loaded.level

    async def begin(inputs: RunInputs, config: RunnableConfig) -> LevelState:
        frame = first_frame(inputs, graph, loaded.checked.packs)
        for model in loaded.models.values():
            model.load_ahead()

        async def answer_to(opening: str) -> str:
            early = await preview(loaded, inputs | {"draft": opening}, frame["task"], config)
            return early["answer"]

        if frame["task"] in level.streams and (stream := AnswerStream.of(config, level)):
            stream.begin(answer_to, config)
            if stream.hear and (draft := inputs.get("draft")):
                stream.hear(draft)
        return {"cove_frame": frame}

    async def finish(state: LevelState, config: RunnableConfig) -> Result:
        done = result(state["cove_frame"], graph)
        if stream := AnswerStream.of(config, level):
            await stream.finish(done["answer"], config)
        return done

    builder: Builder = StateGraph(LevelState, input_schema=RunInputs, output_schema=RunOutputs)
    builder.add_node("_begin", AsyncNode(begin), input_schema=RunInputs)
    builder.add_node("_finish", AsyncNode(finish))
    builder.add_edge(START, "_begin")
    builder.add_edge("_begin", graph.entries[0].name)
    builder.add_edge("_finish", END)
    return level.compile(builder, graph.name, checkpointer)
