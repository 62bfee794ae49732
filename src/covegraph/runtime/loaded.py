"""What a compiled graph was made from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from covegraph.errors import InputError
from covegraph.models import Model
from covegraph.spec.checking import Checked

if TYPE_CHECKING:  # `cove draw` needs no LangGraph
    from covegraph.runtime.level import Level


@dataclass(frozen=True)
class Loaded:
    checked: Checked
    models: dict[str, Model]  # the run's own, by role or name
    level: "Level"


# Keyed by the builder, which every `with_config` copy of a graph shares.
_loaded: WeakKeyDictionary[Any, Loaded] = WeakKeyDictionary()


def remember(builder: Any, loaded: Loaded) -> None:
    _loaded[builder] = loaded


def origin(graph: Any) -> Loaded:
    try:
        return _loaded[graph.builder]
    except (AttributeError, KeyError):
        raise InputError("This is not a graph from covegraph.load(). Pass one.") from None
