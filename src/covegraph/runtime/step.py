"""What a running node can reach: its variables, the pack, the models and the evidence."""

import asyncio
import hashlib
from collections.abc import Callable, Mapping
from contextvars import Context
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from covegraph import limits
from covegraph.errors import LimitError, ModelError
from covegraph.models import Model, Reply, Request, connect
from covegraph.results import Usage
from covegraph.spec.pack import Pack
from covegraph.spec.sandbox import evaluate

# LangChain is imported on first use, because `cove lint` loads every node kind and runs none.
if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import RunnableConfig


@dataclass(frozen=True)
class Resources:
    """Fixed when a graph is loaded, so free of any draft."""

    packs: Mapping[str, Pack]
    models: Mapping[
        str, Model
    ]  # by role: "drafter", "verifier", "judge" and any that the caller added
    retriever: "BaseRetriever | None"
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class CallReply(Reply):
    call: str = ""  # the id of the call that it answers


class CallError(ModelError):
    """A failure that is one call's."""

    def __init__(self, cause: str, call: str = "") -> None:
        super().__init__(cause)
        self.call = call


@dataclass
class Step:
    path: str  # the node's dotted name
    place: tuple[int, ...]  # its position at each level, which no renaming changes
    variables: dict[str, Any]
    pack: Pack
    resources: Resources
    config: "RunnableConfig"
    branch: list[int]
    blind: bool
    budget: int  # calls left
    on_draft: Callable[[str], None] | None = None  # in the `draft` node of a run that streams
    usage: Usage = field(
        default_factory=lambda: Usage(calls=0, prompt_tokens=0, completion_tokens=0)
    )
    problems: list[str] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)  # the ids of those made so far
    branch_calls: list[list[str]] = field(default_factory=list)  # a map's, branch by branch

    def evaluate(self, expression: str, **given: Any) -> Any:
        return evaluate(expression, self.variables | given)

    async def ask(
        self,
        template: str,
        given: Mapping[str, Any] = {},
        *,
        model: str | None = None,
        blind: bool = False,
        **decoding: Any,
    ) -> CallReply:
        """Renders a template and calls a model. `decoding` overrides fields of the `Request`.

        With `blind`, the template gets none of the node's variables but the settings.
        """
        own = {"settings": self.variables["settings"]} if blind else self.variables
        request = self.pack.template(template).request({**own, **given})
        request = replace(request, **{k: v for k, v in decoding.items() if v is not None})
        return await self.call(request, model, blind, template)

    async def call(
        self, request: Request, model: str | None, blind: bool = False, template: str | None = None
    ) -> CallReply:
        from covegraph.runtime.callbacks import blind_config, complete_with_callbacks

        self.budget -= 1
        if self.budget < 0:
            raise LimitError(
                f"Node '{self.path}' would pass its share of the limit of {limits.CALLS:,} calls "
                "per run. Split the text, or give the graph fewer branches or rounds."
            )
        where: dict[str, Any] = {"cove_node": self.path, "cove_branch": self.branch}
        self.calls.add(call := self._call_id(request))
        where |= {"cove_blind": self.blind or blind, "cove_call": call}
        where |= {"cove_task": self.pack.name, "cove_template": template}
        config = blind_config(self.config) if blind else self.config
        calling = complete_with_callbacks(self.model(model), request, config, where)
        try:
            # As for a blind branch, only a fresh context cuts the routes to the graph's state.
            reply = await (asyncio.create_task(calling, context=Context()) if blind else calling)
        except ModelError as error:
            raise CallError(str(error), call) from error
        self.usage["calls"] += 1
        self.usage["prompt_tokens"] += reply.prompt_tokens
        self.usage["completion_tokens"] += reply.completion_tokens
        return CallReply(**vars(reply), call=call)

    def _call_id(self, request: Request) -> str:
        """From what is asked and where, never from the order in which calls happen to start."""
        asked = self.place, self.branch, request.prompt.input, request.sample
        return hashlib.blake2s(ascii(asked).encode(), digest_size=6).hexdigest()

    def problem(self, message: str) -> None:
        """Marks the run as incomplete, and says why."""
        self.problems.append(f"{self.path}: {message}")

    async def report(self, name: str, data: Any) -> None:
        """Tells the run's callbacks, as the custom event `cove_<name>`."""
        from langchain_core.callbacks import adispatch_custom_event

        from covegraph.runtime.callbacks import is_heard

        if is_heard(self.config):
            await adispatch_custom_event(f"cove_{name}", data, config=self.config)

    def model(self, name: str | None) -> Model:
        name = name or ("drafter" if self.path == "draft" else "verifier")
        # A server that only a YAML file names is given nobody's key.
        return self.resources.models.get(name) or connect(name, role=None)
