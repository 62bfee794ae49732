"""Text that is handed over with a run, such as a tool's result, as passages."""

from collections.abc import Iterable
from contextlib import suppress

from langchain_core.documents import Document

from covegraph.evidence.flatten import flatten, parse
from covegraph.evidence.markdown import markdown_blocks
from covegraph.evidence.passages import Passage, under_headings
from covegraph.results import Source


def chunks(sources: Iterable[Source], *, lines: bool = False) -> list[Document]:
    """Passages of a few sentences. With `lines`, each source ends in its line number."""
    found = []
    for source in sources:
        for passage in text_passages(source["text"]):
            document = (passage if lines else passage._replace(place="")).document(source["source"])
            document.metadata |= {key: value for key, value in source.items() if key == "trusted"}
            found.append(document)
    return found


def text_passages(text: str) -> list[Passage]:
    """Reads a JSON object or array as that, and anything else as Markdown."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = parse(text)
            return [passage._replace(place=":1") for passage in flatten(value)] if value else []
    return list(under_headings(markdown_blocks(text)))
