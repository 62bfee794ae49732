"""Evidence as a LangChain retriever, which searches by keyword or by meaning."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from covegraph.errors import InputError
from covegraph.evidence.reading import Checked, Paths, open_index, read_evidence
from covegraph.evidence.search import DocumentSearch
from covegraph.text.words import overlap, size

WHOLE_WORDS = 450  # nothing can be missed in evidence that is read whole
PASSAGES = 8


class KeywordRetriever(BaseRetriever):
    """Gives the `k` best passages by BM25, or all of a short evidence. The best comes first."""

    documents: list[Document]  # empty where they are in an index of files
    index: Any = None  # None when the evidence is short enough to be read whole
    k: int = PASSAGES

    @property
    def reads_whole(self) -> bool:
        return self.index is None

    @classmethod
    def over(cls, documents: list[Document]) -> "KeywordRetriever":
        if sum(size(document.page_content) for document in documents) <= WHOLE_WORDS:
            return cls(documents=documents)
        return cls(documents=documents, index=DocumentSearch(documents))

    def _get_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        if self.reads_whole:
            return sorted(self.documents, key=lambda each: -overlap(query, each.page_content))
        return list(self.index.search(query, self.k))

    async def _aget_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        if self.documents:
            return self._get_relevant_documents(query)
        return await asyncio.to_thread(self._get_relevant_documents, query)


def as_retriever(evidence: Paths | BaseRetriever, *, without: Checked = None) -> BaseRetriever:
    """Searches files and folders by keyword, but for the file `without`. A retriever is kept."""
    if not isinstance(evidence, str | Path | Sequence):
        return evidence
    index = open_index(evidence, without)
    if sum(words for _, words, _ in index.summary()) <= WHOLE_WORDS:
        return KeywordRetriever(documents=index.documents())
    return KeywordRetriever(documents=[], index=index)


def embedding_retriever(
    paths: Paths, model: str = "sentence-transformers/all-MiniLM-L6-v2", *, without: Checked = None
) -> BaseRetriever:
    """Searches the files by meaning instead of by keyword."""
    from langchain_core.vectorstores import InMemoryVectorStore

    documents = read_evidence(paths, without=without)
    try:
        from langchain_huggingface import HuggingFaceEmbeddings

        embeddings = HuggingFaceEmbeddings(model_name=model)
    except ImportError:
        raise InputError("Embeddings need an extra: pip install '.[embeddings]'") from None
    except OSError:
        raise InputError(
            f"Cannot load the embedding model {model}. Check its name, and the network."
        ) from None
    store = InMemoryVectorStore.from_documents(documents, embeddings)
    return store.as_retriever(search_kwargs={"k": PASSAGES})
