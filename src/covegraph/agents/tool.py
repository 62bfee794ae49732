"""Verification as a tool that an agent may call."""

from typing import Any, Unpack

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, Field

from covegraph.agents.conversation import KEY
from covegraph.agents.outcome import finding, report
from covegraph.agents.verifier import GraphOptions, hidden, load_for_review, refuse_unknown

_LABELS = {"consistent": "Confirmed", "inconsistent": "Refuted", "partial": "Partly refuted"}


class Arguments(BaseModel):
    text: str = Field(pattern=r"\S", description="The statements to check, with names in full.")
    question: str = Field(default="", description="The question that the text answers, if any.")


def verify_tool(model: Any = None, **options: Unpack[GraphOptions]) -> BaseTool:
    """The tool `verify_facts`. The model reads a verdict for each claim; the artifact has all."""
    refuse_unknown("option", list(options), list(GraphOptions.__annotations__))
    graph = load_for_review(model, options)

    def verify(text: str, question: str = "") -> tuple[str, dict[str, Any]]:
        return _told(graph.invoke({"query": question, "draft": text}, hidden()))

    async def averify(text: str, question: str = "") -> tuple[str, dict[str, Any]]:
        return _told(await graph.ainvoke({"query": question, "draft": text}, hidden()))

    return StructuredTool.from_function(
        verify,
        averify,
        name="verify_facts",
        description="Check the facts in a text. Gives a verdict for each, and the text revised.",
        args_schema=Arguments,
        response_format="content_and_artifact",
    )


def _told(result: Any) -> tuple[str, dict[str, Any]]:
    lines = [
        *(f"{_LABELS.get(c['verdict'], 'Not verified')}: {finding(c)}" for c in result["claims"]),
        *(f'Not checked: "{result["draft"][start:end]}"' for start, end in result["unchecked"]),
        f"Revised text: {result['answer']}",
    ]
    return "\n".join(lines), {KEY: report(result)}
