"""Verification as a tool that an agent may call."""

import asyncio
from typing import Annotated, Any, Unpack

from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import InjectedState
from pydantic import BaseModel, Field

from covegraph.agents.conversation import KEY, messages_in
from covegraph.agents.graphs import Check, GraphOptions, Graphs, refuse_unknown
from covegraph.agents.outcome import finding, report, revised
from covegraph.agents.tool_results import VERIFYING_TOOL
from covegraph.agents.verifier import hidden
from covegraph.results import Claim

_LABELS = {
    "consistent": "Confirmed",
    "inconsistent": "Refuted",
    "partial": "Partly refuted",
    "unsupported": "Not supported by the evidence",
}


class Arguments(BaseModel):
    text: str = Field(pattern=r"\S", description="The statements to check, with names in full.")
    question: str = Field(default="", description="The question that the text answers, if any.")
    state: Annotated[Any, InjectedState] = None  # the agent's, which its model cannot set


def verify_tool(model: Any = None, **options: Unpack[GraphOptions]) -> BaseTool:
    """The tool `verify_facts`. The model reads a verdict for each claim; the artifact has all."""
    refuse_unknown("option", list(options), list(GraphOptions.__annotations__))
    graphs = Graphs(model, options)

    def check(text: str, question: str, state: Any) -> Check:
        return graphs.check(messages_in(state) or [], question, text)

    def verify(text: str, question: str = "", state: Any = None) -> tuple[str, dict[str, Any]]:
        graph, inputs, _ = check(text, question, state)
        return _told(graph.invoke(inputs, hidden()))

    async def averify(
        text: str, question: str = "", state: Any = None
    ) -> tuple[str, dict[str, Any]]:
        graph, inputs, _ = await asyncio.to_thread(check, text, question, state)
        return _told(await graph.ainvoke(inputs, hidden()))

    return StructuredTool.from_function(
        verify,
        averify,
        name=VERIFYING_TOOL,
        description="Check the facts in a text. Gives a verdict for each, and the text revised.",
        args_schema=Arguments,
        response_format="content_and_artifact",
    )


def _told(result: Any) -> tuple[str, dict[str, Any]]:
    lines = [
        *map(_verdict, result["claims"]),
        *(f'Not checked: "{result["draft"][start:end]}"' for start, end in result["unchecked"]),
        f"Revised text: {revised(result, 'correct', 'annotate')[1]}",
    ]
    return "\n".join(lines), {KEY: report(result)}


def _verdict(claim: Claim) -> str:
    label = _LABELS.get(claim.get("reason") or claim["verdict"] or "", "Not verified")
    cited = "".join(f" [{each['source']}: {each['text']}]" for each in claim["citations"])
    return f"{label}: {finding(claim)}{' '.join(cited.splitlines())}"
