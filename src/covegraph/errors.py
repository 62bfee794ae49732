"""Errors that a user can mend. Each message names the place, the cause and the remedy."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class CoveError(Exception):
    """The base of every expected failure. The CLI prints these without a traceback."""


class InputError(CoveError):
    """A query, file or option cannot be used as given."""


class LimitError(InputError):
    """Input is past one of the limits in `covegraph.limits`."""


class ModelError(CoveError):
    """One call failed for good. Inside a map it costs only its own branch."""


class ModelSetupError(CoveError):
    """No call can succeed (a bad key, no such server or model), so the run stops."""


@dataclass(frozen=True, order=True)
class Problem:
    """One mistake in a graph or pack."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class SpecError(CoveError):
    """A graph or pack has mistakes. `problems` holds all of them."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        count = len(self.problems)
        heading = f"{count} problem{'s' if count > 1 else ''}:"
        return "\n  ".join([heading, *map(str, self.problems)])


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or else all of them."""
    names = sorted(choices)
    if close := get_close_matches(word, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else ""
