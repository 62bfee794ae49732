"""Runs graphs over many questions, all from the same drafts."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from covegraph.errors import InputError, suggest
from covegraph.evals.data import Example
from covegraph.models import CachedModel, Model, connect, default_cache_path
from covegraph.runs.contexts import as_evidence
from covegraph.runs.recorder import record
from covegraph.runs.trace import Trace
from covegraph.runtime.compiler import Evidence, load
from covegraph.spec.checking import check
from covegraph.spec.yaml_file import scalar

T = TypeVar("T")
R = TypeVar("R")
OnProgress = Callable[[str, int, int], None]  # stage, done, total


def split_name(name: str) -> tuple[str, dict[str, Any]]:
    """The graph and the settings in `GRAPH:NAME=VALUE:NAME=VALUE`."""
    graph, *pairs = re.split(r":(?=\w+=)", name)
    return graph, {key: scalar(value) for key, value in (pair.split("=", 1) for pair in pairs)}


@dataclass(frozen=True)
class Variant:
    """A graph with its settings, as in `factored:strategy=yes_no`."""

    name: str
    source: str  # the graph's name or path
    overrides: Mapping[str, Any]
    graph: Any
    settings: Mapping[str, Any]
    retrieves: bool  # it requires evidence
    judges: bool

    @property
    def own_draft(self) -> bool:
        return bool(self.settings.get("own_draft"))


@dataclass(frozen=True)
class Run:
    """One graph on one question."""

    trace: Trace | None = None
    draft: "Draft | None" = None  # the shared draft that it started from

    @property
    def error(self) -> str | None:
        source = self.trace or self.draft
        return source.error if source else None

    def counts(self) -> dict[str, float]:
        """The cost includes the shared draft's, so that rival drafters compare fairly."""
        traces = [trace for trace in (self.trace, self.draft and self.draft.trace) if trace]
        calls = [call for trace in traces for call in trace.calls]
        return {
            "calls": len(calls),
            "prompt_tokens": sum(call.prompt_tokens for call in calls),
            "completion_tokens": sum(call.completion_tokens for call in calls),
            "seconds": sum(call.seconds for call in calls),
            "failed": bool(self.error),
            "incomplete": any(t.result and t.result["status"] == "incomplete" for t in traces),
        }


@dataclass(frozen=True)
class Draft:
    text: str | None
    trace: Trace | None = None  # None if it came with the row

    @property
    def error(self) -> str | None:
        if self.text:
            return None
        return f"No draft: {(self.trace and self.trace.error) or 'the model wrote nothing.'}"


@dataclass
class Runner:
    """The models and options that all graphs of one eval share. See `covegraph.load`."""

    model: Any = None
    verifier: Any = None
    task: str | None = None
    evidence: Evidence | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # for each graph that has them
    cache: bool | Path = True  # whether to keep replies, or where
    concurrency: int = 4  # questions at once
    progress: OnProgress = lambda stage, done, total: None
    judge: Any = None  # for each graph that can use one
    without: str | Path | None = None  # the file of rows, which is no evidence for them

    def __post_init__(self) -> None:
        self.model = self.cached(connect(self.model))
        if self.verifier is not None:
            self.verifier = self.cached(connect(self.verifier, role="verifier"))

    @property
    def default_graph(self) -> str:
        return "grounded" if self.evidence else "gated"

    def graph_for(self, examples: Sequence[Example]) -> str:
        """The default graph, given that rows may bring evidence of their own."""
        return "grounded" if any(e.contexts for e in examples) else self.default_graph

    def cached(self, model: Model) -> Model:
        path = default_cache_path() if self.cache is True else self.cache
        return CachedModel(model, path) if path and not isinstance(model, CachedModel) else model

    def variants(self, names: Sequence[str], defaults: Mapping[str, Any] = {}) -> list[Variant]:
        """Loads every graph now, so that a mistake in the last one costs no model time."""
        variants = [self._variant(name, defaults) for name in dict.fromkeys(names)]
        known = {setting for variant in variants for setting in variant.settings}
        for setting in self.settings.keys() - known:
            raise InputError(f"No graph here has a setting '{setting}'. {suggest(setting, known)}")
        if self.evidence and not any(variant.retrieves for variant in variants):
            raise InputError("These graphs would ignore the evidence. Add 'grounded' to them.")
        if self.judge is not None and not any(variant.judges for variant in variants):
            raise InputError("These graphs would ignore the judge. Leave out --judge.")
        return variants

    async def drafts(self, examples: Sequence[Example]) -> list[Draft]:
        baseline = load("baseline", task=self.task, model=self.model)

        async def draft(example: Example) -> Draft:
            if example.draft:
                return Draft(example.draft)
            trace = await record(baseline, {"query": example.query})
            return Draft(trace.draft and trace.draft.strip(), trace)

        return await self.each("draft", examples, draft)

    async def run(
        self, variant: Variant, examples: Sequence[Example], drafts: Sequence[Draft]
    ) -> list[Run]:
        # A row that lacks the contexts that others have must not be checked from memory.
        own_evidence = any(example.contexts for example in examples)

        async def one(pair: tuple[Example, Draft]) -> Run:
            example, draft = pair
            inputs: dict[str, Any] = {"query": example.query}
            referenced = variant.retrieves and example.reference and not self.evidence
            if referenced and not example.contexts:
                inputs["evidence"] = [{"source": "reference", "text": example.reference}]
            elif own_evidence:
                inputs["evidence"] = as_evidence(list(example.contexts))
            if variant.own_draft:
                return Run(await record(variant.graph, inputs))
            if draft.error:
                return Run(None, draft)
            return Run(await record(variant.graph, {**inputs, "draft": draft.text}), draft)

        return await self.each(variant.name, list(zip(examples, drafts, strict=True)), one)

    async def each(
        self, stage: str, items: Sequence[T], work: Callable[[T], Awaitable[R]]
    ) -> list[R]:
        """One stage at a time, because a server reuses the prompts' shared start."""
        results: dict[int, R] = {}
        waiting = enumerate(items)

        async def worker() -> None:
            for index, item in waiting:
                results[index] = await work(item)
                self.progress(stage, len(results), len(items))

        self.progress(stage, 0, len(items))
        workers = [asyncio.create_task(worker()) for _ in items[: self.concurrency]]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in workers:
                task.cancel()
        return [results[index] for index in range(len(items))]

    def _variant(self, name: str, defaults: Mapping[str, Any]) -> Variant:
        graph, own = split_name(name)
        checked = check(graph, self.task, None, {"judged": self.judge is not None})
        retrieves, judges = "evidence" in checked.needs, "judge" in checked.needs
        shared = {**defaults, **self.settings}
        settings = {key: shared[key] for key in checked.graph.settings if key in shared}
        settings |= own
        loaded = load(
            graph,
            task=self.task,
            model=self.model,
            verifier=self.verifier,
            judge=self.judge if judges else None,
            evidence=self.evidence if retrieves else None,
            without=self.without,
            settings=settings,
        )
        return Variant(
            name, graph, settings, loaded, checked.graph.settings | settings, retrieves, judges
        )
