import asyncio
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from pydantic import PositiveInt

from covegraph.errors import InputError
from covegraph.extend import Flow, Lineage, Step, node_kind
from covegraph.results import Source, findings_of

from .map import Passing, Record, records

if TYPE_CHECKING:
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever

    from covegraph.evidence import KeywordRetriever


@node_kind("retrieve")
class Retrieve(Passing):
    """Give each item its `evidence`: passages found by one of its fields, and nothing else."""

    by: str = "question"
    """The field to search with."""
    words: PositiveInt = 450
    """How much evidence an item gets at most. The best passage is given whatever its size."""
    fallback: bool = False
    """Whether later nodes can do without evidence. If not, having none at all is an error."""
    optional: bool = False
    """The same, for a graph that is meant to run without. `cove eval` then gives it none."""

    def check(self, flow: Flow) -> Lineage:
        if not self.optional:
            flow.needs("evidence")
        item = flow.expression(self.over, "over")
        evidence = flow.derived(item.of(self.by), flow.variable("documents"))
        return item.plus({"evidence": evidence, "findings": flow.derived(evidence, item)})

    async def run(self, step: Step) -> list[Record] | None:
        given = step.variables["documents"]
        trusted = [source for source in given if source.get("trusted", True)]
        retrievers = _searching(trusted)
        retrievers += [step.resources.retriever] if step.resources.retriever else []
        if not (retrievers or self.fallback or self.optional):
            raise InputError("This graph checks against evidence. Give some with --evidence.")
        doubted = _searching([source for source in given if not source.get("trusted", True)])

        async def passages(item: Record, retrievers: "list[BaseRetriever]") -> list[Source]:
            query = item.get(self.by) or ""
            usable = [r for r in retrievers if query or getattr(r, "reads_whole", False)]
            found = [await retriever.ainvoke(query, step.config) for retriever in usable]
            # Each retriever's best comes before any one's second best.
            return self._fitting([d for rank in zip_longest(*found) for d in rank if d])

        async def with_evidence(item: Record) -> Record:
            if not (retrievers or doubted):
                return item | {"evidence": None}
            evidence = await passages(item, retrievers)
            told = [source | {"trusted": False} for source in await passages(item, doubted)]
            found = [{"kind": "passage", **source} for source in [*evidence, *told]]
            findings = [*findings_of(item), *found]
            return item | {"evidence": evidence if retrievers else None, "findings": findings}

        if step.evaluate(self.over) is None:
            return None
        return list(await asyncio.gather(*map(with_evidence, records(step, self.over))))

    def _fitting(self, documents: "list[Document]") -> list[Source]:
        sources: list[Source] = []
        words = 0
        for document in documents:
            words += len(document.page_content.split())
            if sources and words > self.words:
                break
            name = document.metadata.get("source") or document.id or "evidence"
            sources.append(Source(source=str(name), text=document.page_content))
        return sources


def _searching(sources: list[Source]) -> "list[BaseRetriever]":
    return [_index(tuple((s["source"], s["text"]) for s in sources))] if sources else []


@lru_cache(maxsize=16)  # every passage of a run searches the same documents
def _index(documents: tuple[tuple[str, str], ...]) -> "KeywordRetriever":
    from covegraph.evidence import KeywordRetriever, chunks  # here, to keep `cove lint` quick

    return KeywordRetriever.over(chunks(Source(source=name, text=text) for name, text in documents))
