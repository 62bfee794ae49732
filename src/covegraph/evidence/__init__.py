"""Evidence as a LangChain retriever: text and Markdown files, searched with BM25."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from covegraph.errors import InputError
from covegraph.evidence.sources import chunks as chunks
from covegraph.files import read_text, user_path
from covegraph.results import Source
from covegraph.text.words import overlap, stems

WHOLE_WORDS = 450
SUFFIXES = (".md", ".markdown", ".txt")
Paths = str | Path | Sequence[str | Path]


def read_evidence(paths: Paths) -> list[Document]:
    paths = [paths] if isinstance(paths, str | Path) else paths
    files = dict.fromkeys(file for path in paths for file in _files(user_path(path)))
    found = chunks((Source(source=str(f), text=read_text(f)) for f in files), lines=True)
    if not found:
        raise InputError(
            f"No text in {', '.join(map(str, paths))}. Give {' or '.join(SUFFIXES)} files."
        )
    return found


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.suffix.lower() in SUFFIXES and file.is_file() and not hidden:
            yield file


class KeywordRetriever(BaseRetriever):
    documents: list[Document]
    index: Any = None  # None when the evidence is short enough to be read whole
    k: int = 8

    @property
    def reads_whole(self) -> bool:
        return self.index is None

    @classmethod
    def over(cls, documents: list[Document]) -> "KeywordRetriever":
        # Nothing can be missed in evidence that is read whole.
        if sum(len(document.page_content.split()) for document in documents) <= WHOLE_WORDS:
            return cls(documents=documents)
        import bm25s

        index = bm25s.BM25()
        # The empty term keeps the index valid for a passage without words.
        index.index([[*stems(d.page_content), ""] for d in documents], show_progress=False)
        return cls(documents=documents, index=index)

    def _get_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        if self.reads_whole:
            return sorted(self.documents, key=lambda each: -overlap(query, each.page_content))
        scores = self.index.get_scores(stems(query) or [""])
        best = (-scores).argsort(kind="stable")[: self.k]
        return [self.documents[position] for position in best if scores[position] > 0]

    async def _aget_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        return self._get_relevant_documents(query)


def embedding_retriever(
    paths: Paths, model: str = "sentence-transformers/all-MiniLM-L6-v2"
) -> BaseRetriever:
    """Searches the files by meaning instead of by keyword."""
    from langchain_core.vectorstores import InMemoryVectorStore

    documents = read_evidence(paths)
    try:
        from langchain_huggingface import HuggingFaceEmbeddings

        embeddings = HuggingFaceEmbeddings(model_name=model)
    except ImportError:
        raise InputError("Embeddings need an extra: pip install '.[embeddings]'") from None
    except OSError:
        raise InputError(
            f"Cannot load the embedding model {model}. Check its name, and the network."
        ) from None
    return InMemoryVectorStore.from_documents(documents, embeddings).as_retriever()


def as_retriever(evidence: Paths | BaseRetriever) -> BaseRetriever:
    if isinstance(evidence, str | Path | Sequence):
        return KeywordRetriever.over(read_evidence(evidence))
    return evidence
