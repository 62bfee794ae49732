"""What a request may hold. It is all text: none of it is ever read as a path or an address."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from covegraph.results import Source

MAX_CHOICES = 16


class Passage(BaseModel):
    source: str = Field(description="The name by which it is cited.")
    text: str


Evidence = Annotated[
    list[str | Passage] | None,
    Field(description="Passages to check against, beside any that the server was given."),
]
Text = Annotated[str, Field(pattern=r"\S", description="The text to check.")]
Query = Annotated[str, Field(description="The question that the text answers, if any.")]


def sources(evidence: Evidence) -> list[Source]:
    return [
        Source(source=f"evidence {n}", text=each)
        if isinstance(each, str)
        else Source(source=each.source, text=each.text)
        for n, each in enumerate(evidence or [], 1)
    ]


class CheckRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Text
    query: Query = ""
    evidence: Evidence = None


class ChatRequest(BaseModel):
    """OpenAI's request. All but `evidence` and `model` goes to the server's model as it is."""

    model_config = ConfigDict(extra="allow")

    messages: list[dict[str, Any]] = Field(min_length=1)
    model: str | None = Field(default=None, description="Ignored, since the server has one model.")
    stream: bool | None = None
    n: int | None = Field(default=None, ge=1, le=MAX_CHOICES)
    evidence: Evidence = None

    def for_upstream(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"evidence", "model"})
