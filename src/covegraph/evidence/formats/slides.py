"""PowerPoint: each slide's text, tables, charts and notes, under its title."""

from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation

from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import (
    Block,
    Heading,
    Passage,
    pieces,
    runs,
    under_headings,
)
from covegraph.files import office_file
from covegraph.text.words import one_line


def blocks(data: bytes) -> Iterator[Passage]:
    for number, slide in enumerate(Presentation(office_file(data, "")).slides, 1):
        yield from under_headings(_slide(slide, f", slide {number}"))


def _slide(slide: Any, place: str) -> Iterator[Block]:
    title = slide.shapes.title
    if title is not None:
        yield Heading(place, one_line(title.text), 1)
    yield from _shapes((shape for shape in slide.shapes if shape != title), place)
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
        yield from _text(slide.notes_slide.notes_text_frame, f"{place}, notes")


def _shapes(shapes: Iterable[Any], place: str) -> Iterator[Passage]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, place)
        elif shape.has_text_frame:
            yield from _text(shape.text_frame, place)
        elif getattr(shape, "has_table", False):
            rows = shape.table.rows
            yield from table_passages(Row(place, [c.text for c in row.cells]) for row in rows)
        elif getattr(shape, "has_chart", False):
            yield from under_headings(_chart(shape.chart, place))


def _text(frame: Any, place: str) -> Iterator[Passage]:
    lines = (piece for paragraph in frame.paragraphs for piece in pieces(paragraph.text))
    return (Passage(place, "\n".join(run)) for run in runs(lines))


def _chart(chart: Any, place: str) -> Iterator[Block]:
    if chart.has_title:
        yield Heading(place, one_line(chart.chart_title.text_frame.text), 1)
    for plot in chart.plots:
        for series in plot.series:
            points = zip(plot.categories, series.values, strict=False)
            parts = (f"{name}: {value:.15g}" for name, value in points if value is not None)
            yield from (Passage(place, ", ".join(run), series.name) for run in runs(parts))
