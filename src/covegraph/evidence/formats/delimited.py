"""CSV and TSV."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from covegraph.evidence.formats.tables import Row, table_passages
from covegraph.evidence.passages import Passage
from covegraph.files import decode
from covegraph.rows.delimited import delimited_rows, sample_rows

_SAMPLE_ROWS = 50


def blocks(data: bytes) -> Iterator[Passage]:
    text = decode(data, "")
    sample = text[:100_000]
    delimiter = max("\t;,|", key=lambda delimiter: _even_rows(sample, delimiter))
    rows = delimited_rows(io.StringIO(text), delimiter, "", trim=True)
    return table_passages(Row(f":{line}", cells) for line, cells in rows)


def _even_rows(text: str, delimiter: str) -> int:
    """How many rows the delimiter cuts into the same number of cells."""
    rows = islice(sample_rows(io.StringIO(text), delimiter), _SAMPLE_ROWS)
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.values(), default=0)
