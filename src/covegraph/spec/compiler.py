"""`load`: from a YAML file to a plain LangGraph graph."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from langchain_core.retrievers import BaseRetriever
from langgraph.constants import END, START
from langgraph.graph import StateGraph
from langgraph.types import Checkpointer, Command

from covegraph.errors import InputError
from covegraph.evidence import as_retriever
from covegraph.models import connect
from covegraph.results import Result
from covegraph.spec.checking import Checked, check
from covegraph.spec.ends import first_frame, result
from covegraph.spec.level import WIDE, Builder, Compiled, Level, both_ways
from covegraph.spec.outline import Loaded, remember
from covegraph.spec.piped import pipeable
from covegraph.spec.state import BranchState, RunInputs, RunOutputs
from covegraph.spec.step import Resources

Evidence = str | Path | Sequence[str | Path] | BaseRetriever


def load(
    graph: str | Path | None = None,
    *,
    task: str | Path | None = None,
    model: Any = None,
    verifier: Any = None,
    evidence: Evidence | None = None,
    settings: Mapping[str, Any] | None = None,
    checkpointer: Checkpointer = None,
) -> Compiled:
    """Checks a graph and compiles it. No model is loaded or contacted until it runs.

    Args:
        graph: A built-in name or a YAML file. By default `gated`, or `grounded` with evidence.
        task: A built-in pack or a folder. By default one is chosen for each query.
        model: A name such as `tgi:URL`, or a LangChain model. By default $COVE_MODEL or `local:`.
        verifier: The model for every step but the draft, if it is another.
        evidence: Text and Markdown files or folders, or a LangChain retriever.
        settings: Overrides for the graph's `settings`.
        checkpointer: Any LangGraph checkpointer.
    """
    checked = check(graph or ("grounded" if evidence else "gated"), task, settings)
    if evidence and not checked.retrieves:
        raise InputError(
            f"Graph '{checked.graph.name}' would ignore the evidence. Use 'grounded', "
            "or add a 'retrieve' node."
        )
    drafter = connect(model)
    models = {
        "drafter": drafter,
        "verifier": drafter if verifier is None else connect(verifier, role="verifier"),
    }
    retriever = as_retriever(evidence) if evidence else None
    resources = Resources(checked.packs, models, retriever, checked.graph.settings)
    builder = _build(checked, resources)
    remember(builder, Loaded(checked, models))
    return pipeable(builder.compile(checkpointer, name=checked.graph.name)).with_config(WIDE)


def _build(checked: Checked, resources: Resources) -> Builder:
    graph = checked.graph
    level = Level(graph.entries, resources, checked.reads, exit="_finish")
    first = graph.entries[0].name

    async def begin(inputs: RunInputs, _: object) -> Command[str]:
        frame = first_frame(inputs, graph, checked.packs)
        return Command(update={"cove_frame": frame}, goto=level.enter(first, frame))

    async def finish(state: BranchState, _: object) -> Result:
        return result(state["cove_frame"], graph)

    builder: Builder = StateGraph(BranchState, input_schema=RunInputs, output_schema=RunOutputs)
    builder.add_node(
        "_begin", both_ways(begin), input_schema=RunInputs, destinations=level.destinations([first])
    )
    level.add_to(builder)
    builder.add_node("_finish", both_ways(finish))
    builder.add_edge(START, "_begin")
    builder.add_edge("_finish", END)
    return builder
