"""Which columns of a file hold the question, the logged answer, the contexts and the gold.

The names are ours and those of RAGAS, DeepEval and LangSmith. A nested field is `outputs.answer`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from covegraph.errors import InputError, suggest
from covegraph.rows import QUERY, fold_name, from_cell

ROLES = ("question", "answer", "contexts", "gold", "spans")
NESTS = ("inputs", "outputs", "input", "output", "reference_outputs")
_IN = ("", "inputs.", "input.", "input_")
_OUT = ("", "outputs.", "output.", "output_")


def _under(prefixes: Iterable[str], *names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(prefix + name for prefix in prefixes for name in names))


QUESTION = _under(_IN, *QUERY, "user_input")
LOGGED = (
    "draft",
    *_under(_OUT, "response", "actual_output", "actualoutput", "generated_answer", "prediction"),
)
GOLD_OR_LOGGED = (*_under(_OUT, "answer", "output", "completion"), "outputs")
LOGGED_BESIDE_CONTEXTS = _under(_OUT, "text", "result", "generation", "reply")
RETRIEVED = _under(
    _OUT + _IN,
    *("retrieved_contexts", "retrieval_context", "retrievalcontext", "retrieved_context"),
    *("contexts", "source_documents", "retrieved_documents", "retrieved_docs", "retrieved_chunks"),
) + _under(_OUT[1:], "context", "documents", "docs")
# Sets of questions with gold answers have these too, so they do not show that a file is a log.
GIVEN = _under(_IN, "context", "documents", "passages", "evidence", "reference_contexts")
SURELY_GOLD = (
    *("gold", "gold_answers", "gold_answer", "expected", "expected_output", "expectedoutput"),
    *("expected_answer", "ground_truth", "ground_truths"),
    *_under(["reference_outputs.", "reference."], "answer", "output"),
)
GOLD = ("answers", *GOLD_OR_LOGGED, *SURELY_GOLD, "docs")
TRACED = ("run_type", "trace_id")  # LangSmith's runs have these, and its datasets do not
LABELS = ("spans", "claims")

Names = tuple[str, ...]


@dataclass(frozen=True)
class Columns:
    """For each role, the file's columns that have it. A row's first is the one that counts."""

    question: Names
    answer: Names
    contexts: Names
    gold: Names
    spans: Names
    doubtful: Names  # could be the gold or the logged answer; they are among `gold`
    unread: Names
    logged: bool  # every row is to have an answer; a bare `draft` is optional

    def read(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """A row's value for each role, or None."""
        flat = _flat(fields)

        def first(names: Names) -> Any:
            values = (_lookup(flat, name) for name in names)
            return next((value for value in values if not _blank(value)), None)

        return {role: first(getattr(self, role)) for role in ROLES}


class ColumnFinder:
    """Is shown every row, since a column's name alone may not say what it holds.

    `chosen` maps roles to columns, as `--column` does. An empty name says that there is none.
    """

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self._chosen = {role: fold_name(name) for role, name in (chosen or {}).items()}
        for role in self._chosen.keys() - set(ROLES):
            raise InputError(f"--column: there is no role '{role}'. {suggest(role, ROLES)}")
        self._taken = set(self._chosen.values()) - {""}
        self._shapes: set[frozenset[str]] = set()
        self._filled: set[str] = set()

    @property
    def headers(self) -> Names:
        """The names by which a table's header is known."""
        outer = [name.partition(".")[0] for name in self._taken]
        return (*QUESTION, *LOGGED, "inputs", *self._taken, *outer)

    def see(self, fields: Mapping[str, Any]) -> None:
        flat = _flat(fields)
        flat |= {name: value for name in self._taken if (value := _lookup(flat, name)) is not None}
        self._shapes.add(frozenset(flat))
        self._filled.update(name for name, value in flat.items() if not _blank(value))

    def columns(self, path: object, *, scored: bool = False) -> Columns:
        """`scored` is for an eval, where an answer with nothing to score it by is the gold."""
        present = set().union(*self._shapes)
        for name in sorted(self._taken - present):
            raise InputError(f"{path}: no row has the column '{name}'. {suggest(name, present)}")
        contexts = self._role("contexts", self._best(RETRIEVED + GIVEN))
        logged, doubtful = self._answers(contexts, scored)
        answer = self._role("answer", logged)
        roles = {
            "question": self._role("question", self._free(QUESTION)),
            "answer": answer,
            "contexts": contexts,
            "gold": self._role("gold", [name for name in self._free(GOLD) if name not in answer]),
            "spans": self._role("spans", self._free(["spans"])),
        }
        read = {name for names in roles.values() for name in names}
        read |= {"id", *(outer for outer in present for n in read if n.startswith(f"{outer}."))}
        named = "answer" in self._chosen
        return Columns(
            **roles,
            doubtful=() if named else doubtful,
            unread=tuple(sorted(self._filled - read)),
            logged=bool(answer and (named or contexts or answer != ("draft",))),
        )

    def _answers(self, contexts: Names, scored: bool) -> tuple[Names, Names]:
        """The columns of logged answers, and those that might be."""
        labelled = scored and bool(self._free(LABELS) or self._chosen.get("spans"))
        if labelled:
            return self._best(("text", *LOGGED, *GOLD_OR_LOGGED)), ()
        logged = self._free(LOGGED)
        either = tuple(n for n in self._free(GOLD_OR_LOGGED) if not self._beside(n, logged))
        retrieved = any(name in RETRIEVED for name in contexts) and not scored
        settled = retrieved or self._free(SURELY_GOLD + TRACED) or self._chosen.get("gold")
        if either and (not settled or any(self._beside(name, either) for name in either)):
            return logged, either
        return logged + either or (self._best(LOGGED_BESIDE_CONTEXTS) if contexts else ()), ()

    def _role(self, role: str, found: Iterable[str]) -> Names:
        return tuple(filter(None, [self._chosen[role]] if role in self._chosen else found))

    def _free(self, names: Iterable[str]) -> Names:
        """Those that the file has, and that --column gave to no role."""
        present = set().union(*self._shapes) - self._taken
        return tuple(name for name in names if name in present)

    def _best(self, names: Sequence[str]) -> Names:
        """Those that no earlier one stands beside. One that is always empty gives way."""
        found = [name for name in self._free(names) if name in self._filled] or self._free(names)
        return tuple(name for at, name in enumerate(found) if not self._beside(name, found[:at]))

    def _beside(self, name: str, others: Iterable[str]) -> bool:
        rivals = set(others) - {name}
        return any(name in shape and shape & rivals for shape in self._shapes)


def _flat(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields by folded name, with each of `NESTS` replaced by what it holds."""
    flat = {fold_name(name): value for name, value in fields.items()}
    for nest in NESTS:
        # A cell under `input` or `output` is what a user or a model wrote, even if that is JSON.
        inner = from_cell(flat.get(nest)) if nest.endswith("s") else flat.get(nest)
        if isinstance(inner, dict):
            del flat[nest]
            flat |= {f"{nest}.{fold_name(str(name))}": value for name, value in inner.items()}
    return flat


def _lookup(value: Any, path: str) -> Any:
    """What a dotted path leads to, through objects, lists, and JSON in a cell."""
    if isinstance(value, dict) and path in value:
        return value[path]
    value = from_cell(value)
    if isinstance(value, list):
        position, _, rest = path.partition(".")
        item = {str(at): value[at] for at in range(-len(value), len(value))}.get(position)
        return _lookup(item, rest) if rest else item
    for key, inner in value.items() if isinstance(value, dict) else ():
        name = fold_name(str(key))
        if name == path:
            return inner
        if path.startswith(f"{name}."):
            return _lookup(inner, path.removeprefix(f"{name}."))
    return None


def _blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
