"""A row's contexts, however a tool has logged them, as the evidence of a run."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from covegraph.errors import InputError
from covegraph.results import Source
from covegraph.rows import field, from_cell, refuse_sheet_error

TEXT = ("page_content", "pagecontent", "text", "content")
NAME = ("source", "url", "title", "id")


def read_contexts(value: Any, place: str) -> list[Source]:
    """Takes text, documents, a list of either, or such a list written out in a cell."""
    if isinstance(value, str):
        refuse_sheet_error(value, "context", place)
        parsed = from_cell(value)
        if isinstance(parsed, str) and re.match(r"""\s*\[\s*\{?\s*["']""", value):
            raise InputError(
                f"{place}: the list of contexts is cut short or misquoted. "
                'Write it as ["A passage.", "Another."].'
            )
        value = parsed
    found = [_source(item, number, place) for number, item in enumerate(_items(value), 1)]
    return [source for source in found if source["text"].strip()]


def as_evidence(contexts: list[Source]) -> list[Source]:
    """No contexts are evidence that supports nothing. No evidence would mean asking memory."""
    return contexts or [Source(source="no context", text="")]


def _items(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _items(item)
    elif value is not None:
        yield value


def _source(item: Any, number: int, place: str) -> Source:
    name = f"context {number}"
    if isinstance(item, str):
        return Source(source=name, text=item)
    if hasattr(item, "page_content"):
        item = {"page_content": item.page_content, "metadata": item.metadata}
    if not isinstance(item, Mapping):
        raise InputError(f"{place}: {name} is {item!r}, not text. Give the passage itself.")
    if "lc" in item and isinstance(item.get("kwargs"), dict):  # as LangChain serialises a Document
        item = item["kwargs"]
    text = field(item, TEXT, "" if any(key in item for key in TEXT) else None)
    if not isinstance(text, str):  # a record, such as a tool's result
        return Source(source=name, text=json.dumps(item, ensure_ascii=False, default=str))
    metadata = item["metadata"] if isinstance(item.get("metadata"), dict) else {}
    return Source(source=str(field({**item, **metadata}, NAME, name)), text=text)
