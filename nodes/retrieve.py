import asyncio
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from pydantic import PositiveInt

from covegraph.claims.passing import Passing, Record, records
from covegraph.errors import InputError
from covegraph.extend import Flow, Lineage, Step, node_kind
from covegraph.results import Source, findings_of
from covegraph.text.matching import Gaps, covering, gaps
from covegraph.text.words import size

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

    from covegraph.evidence import KeywordRetriever


@node_kind("retrieve")
class Retrieve(Passing):
    """Give each item its `evidence`: passages found by one of its fields, and nothing else.

    It also gains counts of that field's `words`: those that are `novel` to all that was found,
    the `novel_figures` among them, and those that it has only as `denied`.
    """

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
        counts = dict.fromkeys(Gaps._fields, evidence)
        return item.plus({"evidence": evidence, "findings": flow.derived(evidence, item), **counts})

    async def run(self, step: Step) -> list[Record] | None:
        given = step.variables["documents"]
        retrievers = _searching([source for source in given if source.get("trusted", True)])
        retrievers += [step.resources.retriever] if step.resources.retriever else []
        if not (retrievers or self.fallback or self.optional):
            raise InputError("This graph checks against evidence. Give some with --evidence.")
        doubted = _searching([source for source in given if not source.get("trusted", True)])

        async def with_evidence(item: Record) -> Record:
            wanted = item.get(self.by) or ""
            found = await self._found(step, wanted, retrievers)
            counts = gaps(wanted, [each["text"] for each in found])
            if not (retrievers or doubted):
                return item | {"evidence": None, **counts._asdict()}
            evidence = _best(wanted, found, self.words)
            told = _best(wanted, await self._found(step, wanted, doubted), self.words)
            passages = [*evidence, *(source | {"trusted": False} for source in told)]
            return item | {
                "evidence": evidence if retrievers else None,
                "findings": [*findings_of(item), *({"kind": "passage", **p} for p in passages)],
                **counts._asdict(),
            }

        if step.evaluate(self.over) is None:
            return None
        return list(await asyncio.gather(*map(with_evidence, records(step, self.over))))

    async def _found(self, step: Step, query: str, among: "list[BaseRetriever]") -> list[Source]:
        usable = [each for each in among if query or getattr(each, "reads_whole", False)]
        found = [await retriever.ainvoke(query, step.config) for retriever in usable]
        # Each retriever's best comes before any one's second best.
        ranked = (document for rank in zip_longest(*found) for document in rank if document)
        sources = (
            Source(source=str(d.metadata.get("source") or d.id or "evidence"), text=d.page_content)
            for d in ranked
        )
        return [piece for source in sources for piece in self._pieces(source)]

    def _pieces(self, source: Source) -> list[Source]:
        """A retriever may give whole pages, of which a classifier would read only the start."""
        if size(source["text"]) <= self.words:
            return [source]
        from covegraph.evidence import chunks

        return [source | {"text": piece.page_content} for piece in chunks([source])]


def _best(statement: str, found: list[Source], words: int) -> list[Source]:
    distinct = list({source["text"]: source for source in reversed(found)}.values())[::-1]
    return [distinct[at] for at in covering(statement, [s["text"] for s in distinct], words)]


def _searching(sources: list[Source]) -> "list[BaseRetriever]":
    return [_index(tuple((s["source"], s["text"]) for s in sources))] if sources else []


@lru_cache(maxsize=16)  # every passage of a run searches the same documents
def _index(documents: tuple[tuple[str, str], ...]) -> "KeywordRetriever":
    from covegraph.evidence import KeywordRetriever, chunks  # here, to keep `cove lint` quick

    return KeywordRetriever.over(chunks(Source(source=name, text=text) for name, text in documents))
