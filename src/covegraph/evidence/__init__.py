"""Evidence: files and text as passages with citations, and retrievers that search them."""

from covegraph.evidence.reading import read_evidence
from covegraph.evidence.retrievers import KeywordRetriever, as_retriever, embedding_retriever
from covegraph.evidence.sources import chunks

__all__ = ["KeywordRetriever", "as_retriever", "chunks", "embedding_retriever", "read_evidence"]
