"""BM25 in SQLite's full-text index, over our own stems."""

import re
import sqlite3
import threading
import unicodedata
import weakref
from functools import lru_cache

from langchain_core.documents import Document

from covegraph.text.words import stems

TABLE = """CREATE VIRTUAL TABLE IF NOT EXISTS search
    USING fts5(terms, tokenize="ascii tokenchars '.,+#'")"""
INSERT = "INSERT INTO search (rowid, terms) VALUES (?, ?)"
# Chinese and Japanese have no spaces, so each pair of characters stands in for a word.
_PAIRS = re.compile(r"(?=([\u3040-\u9fff]{2}))")


def terms(text: str) -> str:
    return " ".join(map(_terms, text.split()))


@lru_cache(maxsize=100_000)
def _terms(word: str) -> str:
    word = unicodedata.normalize("NFKC", word)
    return " ".join([*stems(word), *_PAIRS.findall(word)])


def any_term_of(query: str) -> str:
    """A full-text query. With each term quoted, nothing in it is read as an operator."""
    return " OR ".join(f'"{term}"' for term in dict.fromkeys(terms(query).split())) or '""'


class DocumentSearch:
    """Searches documents that are at hand."""

    def __init__(self, documents: list[Document]) -> None:
        self._documents = documents
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        with self._db:
            self._db.execute(TABLE)
            self._db.executemany(INSERT, enumerate(terms(d.page_content) for d in documents))

    def __reduce__(self) -> tuple[object, ...]:
        return DocumentSearch, (self._documents,)

    def search(self, query: str, count: int) -> list[Document]:
        best = "SELECT rowid FROM search(?) ORDER BY bm25(search), rowid LIMIT ?"
        with self._lock:
            rows = self._db.execute(best, (any_term_of(query), count)).fetchall()
        return [self._documents[position] for (position,) in rows]
