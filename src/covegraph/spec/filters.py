"""The filters that templates and expressions can use."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from jinja2.filters import FILTERS as JINJA_FILTERS

from covegraph.text.values import compare

# No prompt needs these, and they are random or make values whose size is hard to foresee.
_LEFT_OUT = {"batch", "pprint", "random", "slice", "urlize", "wordwrap", "xmlattr"}


def gather(records: Iterable[Mapping[str, Any]], field: str) -> list[Any]:
    """One list from the lists that the records hold in `field`."""
    return [item for record in records for item in record[field] or []]


def one_line(text: str) -> str:
    return " ".join(text.split())


def majority(answers: Iterable[str | None]) -> str | None:
    """The answer that more than half of all agree with, if there is one."""
    votes = list(answers)
    cast = [str(vote) for vote in votes if vote]
    for candidate in dict.fromkeys(cast):
        if 2 * sum(compare(candidate, vote) == "agree" for vote in cast) > len(votes):
            return candidate
    return None


FILTERS: dict[str, Callable[..., Any]] = {
    **{name: function for name, function in JINJA_FILTERS.items() if name not in _LEFT_OUT},
    "gather": gather,
    "one_line": one_line,
    "majority": majority,
}
