"""What every format is read into: passages of a few sentences, each under its headings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from langchain_core.documents import Document

from covegraph.text.sentences import chunk_spans
from covegraph.text.words import one_line, size

PASSAGE_WORDS = 60
HEADING_CHARS = 200  # a longer one is read as text, since every passage under it would repeat it


class Passage(NamedTuple):
    place: str  # what follows the file's name in a citation: ":12" or ", page 3"
    text: str
    heading: str = ""

    @property
    def content(self) -> str:
        return f"{self.heading}\n{self.text}" if self.heading else self.text

    def document(self, file: str) -> Document:
        heading = {"heading": self.heading} if self.heading else {}
        return Document(self.content, metadata={"source": file + self.place, **heading})


class Heading(NamedTuple):
    place: str
    text: str
    level: int


Block = Passage | Heading


def under_headings(blocks: Iterable[Block]) -> Iterator[Passage]:
    """Gives each passage the headings above it. A heading over nothing is a passage itself."""
    above: list[Heading] = []
    bare = False
    for block in blocks:
        if isinstance(block, Passage):
            yield block._replace(heading=trail(*(each.text for each in above), block.heading))
            bare = False
        elif len(block.text) > HEADING_CHARS:
            heading = trail(*(each.text for each in above))
            yield from (Passage(block.place, piece, heading) for piece in pieces(block.text))
            bare = False
        elif block.text:
            if bare and block.level <= above[-1].level:
                yield _last_as_passage(above)
            above = [*(each for each in above if each.level < block.level), block]
            bare = True
    if bare:
        yield _last_as_passage(above)


def _last_as_passage(headings: list[Heading]) -> Passage:
    *outer, last = headings
    return Passage(last.place, last.text, trail(*(each.text for each in outer)))


def trail(*headings: str) -> str:
    return " > ".join(dict.fromkeys(filter(None, headings)))


def pieces(paragraph: str) -> list[str]:
    """The paragraph on one line, or as runs of whole sentences if it is long."""
    text = one_line(paragraph)
    if size(text) <= PASSAGE_WORDS and len(text) <= 20 * PASSAGE_WORDS:
        return [text] if text else []
    return [text[start:end] for start, end in chunk_spans(text, PASSAGE_WORDS)]


def named(name: str, value: str) -> list[str]:
    """`name: value`, several times over if the value is long."""
    return [f"{name}: {piece}" if name else piece for piece in pieces(value)]


def runs(parts: Iterable[str]) -> Iterator[list[str]]:
    """The parts in order, as many at a time as fit a passage."""
    run: list[str] = []
    words = 0
    for part in parts:
        if run and words + size(part) > PASSAGE_WORDS:
            yield run
            run, words = [], 0
        run.append(part)
        words += size(part)
    if run:
        yield run
