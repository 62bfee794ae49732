"""Runs a graph with no model, to see the prompts that it would send."""

from collections.abc import Iterator, Mapping
from typing import Any

from covegraph.models import Model, Reply, Request
from covegraph.runs.recorder import record
from covegraph.runs.trace import Trace
from covegraph.runtime.compiler import load
from covegraph.runtime.loaded import origin
from covegraph.spec.graph_file import Entry

PLACEHOLDER = "<the model's reply>"


class ExampleEchoModel(Model):
    """Gives a reply from the prompt's own examples, which the node's parser is known to read."""

    name = "stand-in"

    def __init__(self, chat: bool) -> None:
        self.chat = chat

    async def complete(self, request: Request) -> Reply:
        prompt = request.prompt
        words = set(prompt.input.split())
        _, reply = max(
            prompt.examples or [("", PLACEHOLDER)],
            key=lambda example: len(words & set(example[0].split())),
        )
        return Reply(reply, chat=self.chat or prompt.chat)


async def rehearse(inputs: Mapping[str, Any], *, chat: bool = False, **options: Any) -> Trace:
    """`options` are those of `load`, without the models."""
    model = ExampleEchoModel(chat)
    graph = load(model=model, **options)
    loaded = origin(graph)
    loaded.models.update(dict.fromkeys(_named_models(loaded.checked.graph.entries), model))
    return await record(graph, inputs)


def _named_models(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        if isinstance(name := getattr(entry.node, "model", None), str):
            yield name
        yield from _named_models(entry.children)
