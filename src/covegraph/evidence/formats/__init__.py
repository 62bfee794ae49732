"""One reader for each format. Each is imported when a file first needs it."""

from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from covegraph.errors import InputError
from covegraph.evidence.passages import Block, Passage, under_headings

# Each suffix, and the module and function that turn a file's bytes into blocks.
READERS = {
    **dict.fromkeys([".md", ".markdown", ".txt"], "text.text_blocks"),
    ".mdx": "text.mdx_blocks",
    ".rst": "rst.blocks",
    **dict.fromkeys([".html", ".htm"], "html.blocks"),
    ".pdf": "pdf.blocks",
    ".docx": "word.blocks",
    ".pptx": "slides.blocks",
    **dict.fromkeys([".xlsx", ".xlsm"], "workbook.blocks"),
    **dict.fromkeys([".csv", ".tsv"], "delimited.blocks"),
    ".json": "records.json_blocks",
    **dict.fromkeys([".jsonl", ".ndjson"], "records.json_lines_blocks"),
}
SAVE_AS = {
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pages"], ".docx"),
    **dict.fromkeys([".ppt", ".odp"], ".pptx"),
    **dict.fromkeys([".xls", ".ods", ".numbers"], ".xlsx"),
}


class Unreadable(Exception):
    """Why a file, or the rest of it, cannot be read, and the remedy."""

    def __init__(self, reason: str, place: str = "") -> None:
        super().__init__(f"{place}: {reason}")


class Reading(NamedTuple):
    passages: list[Passage]
    problem: str = ""  # what follows the file's name in a message


def read(data: bytes, suffix: str) -> Reading:
    """Reads a file with an unknown suffix as text."""
    module, function = READERS.get(suffix, READERS[".txt"]).split(".")
    reader = getattr(import_module(f"{__name__}.{module}"), function)
    try:
        if suffix in SAVE_AS:
            raise Unreadable(f"this format is not read. Save it as {SAVE_AS[suffix]}.")
        return _reading(reader(data) if data else [])
    except (Unreadable, InputError) as error:
        return Reading([], str(error))
    except MemoryError:  # which says nothing about the file, and must not be kept in the index
        raise
    except Exception as error:  # the libraries fail on a damaged file in any number of ways
        cause = f"{type(error).__name__}: {error}"[:100]
        return Reading([], f": this is damaged, or no {suffix} file ({cause}). Save it again.")


def _reading(blocks: Iterable[Block | Unreadable]) -> Reading:
    """A reader yields an `Unreadable` for a part that it leaves out, and raises one for all."""
    found = list(blocks)
    passages = list(under_headings(each for each in found if not isinstance(each, Unreadable)))
    return Reading(passages, next((str(e) for e in found if isinstance(e, Unreadable)), ""))
