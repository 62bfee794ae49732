"""What a batch makes of its file's columns: when it refuses them, and what it says about them."""

from pathlib import Path

from covegraph.errors import InputError
from covegraph.runs.columns import Columns

NAMES_SHOWN = 8


def refuse_doubt(path: Path, columns: Columns, checking: bool) -> None:
    """Plain questions may have their gold under `answer`, unless the run is `checking` answers."""
    plain = columns.doubtful == ("answer",) and not (checking or columns.logged or columns.contexts)
    if columns.doubtful and not plain:
        name = columns.doubtful[0]
        raise InputError(
            f"{path}: the column '{name}' could hold gold answers or logged ones. Give "
            f"--column answer={name} to check them, or --column gold={name} to leave them alone."
        )


def notes(columns: Columns) -> list[str]:
    """So that no logged answer or context is passed over in silence."""
    said = []
    against = f" against {_listed(columns.contexts)}" if columns.contexts else ""
    if columns.logged:
        said.append(f"Checking the answers in {_listed(columns.answer)}{against}.")
    elif against:
        said.append(
            f"No column holds a logged answer, so new ones are written and checked{against}."
        )
    if columns.doubtful:
        said.append(
            "The column 'answer' is taken for gold, so new answers are written. "
            "To check it instead, give --column answer=answer."
        )
    found = {"answer": columns.answer, "contexts": columns.contexts}
    missing = [f"--column {role}=NAME" for role, names in found.items() if not names]
    if columns.unread and missing:
        said.append(
            f"Not read: {_listed(columns.unread)}. To use one, give {' or '.join(missing)}."
        )
    return said


def _listed(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(map(repr, names[:NAMES_SHOWN])) + more
