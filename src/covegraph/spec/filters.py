"""The filters that templates and expressions can use."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from jinja2.filters import FILTERS as JINJA_FILTERS

from covegraph.text.words import one_line, stems

# No prompt needs these, and they are random or make values whose size is hard to foresee.
_LEFT_OUT = {"batch", "pprint", "random", "slice", "urlize", "wordwrap", "xmlattr"}


def gather(records: Iterable[Mapping[str, Any]], field: str) -> list[Any]:
    """One list from the lists that the records hold in `field`."""
    return [item for record in records for item in record[field] or []]


def majority(answers: Iterable[str | None]) -> str | None:
    """The answer that more than half of all give, in any case and word order, if there is one."""
    votes = [(sorted(stems(str(vote or ""))), vote) for vote in answers]
    counts = Counter(tuple(words) for words, _ in votes if words)
    return next((vote for words, vote in votes if 2 * counts[tuple(words)] > len(votes)), None)


def logit(chance: float) -> float:
    """Log odds, which tell 0.999 from 0.99. They stop short of infinity."""
    chance = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance))


FILTERS: dict[str, Callable[..., Any]] = {
    **{name: function for name, function in JINJA_FILTERS.items() if name not in _LEFT_OUT},
    "gather": gather,
    "one_line": one_line,
    "majority": majority,
    "logit": logit,
    "log1p": math.log1p,
}
