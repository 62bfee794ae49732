"""CSV and TSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from covegraph import limits
from covegraph.evidence.formats import Unreadable
from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Passage
from covegraph.files import decode

_SAMPLE_ROWS = 50


def blocks(data: bytes) -> Iterator[Passage]:
    csv.field_size_limit(limits.FILE_BYTES)
    text = decode(data, "")
    sample = text[:100_000]
    delimiter = max("\t;,|", key=lambda delimiter: _even_rows(sample, delimiter))
    return table_passages(_rows(text, delimiter))


def _even_rows(text: str, delimiter: str) -> int:
    """How many rows the delimiter cuts into the same number of cells."""
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(cells) for cells in islice(rows, _SAMPLE_ROWS) if len(cells) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if line > 1 or not text.startswith("sep="):  # a hint for Excel
                yield Row(f":{line}", cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(
            f"the quotes in this row do not pair up ({error}). "
            'Close the quote, and write a quote inside quoted text as "".',
            f":{line}",
        ) from None
