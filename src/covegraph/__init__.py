"""Chain-of-Verification as YAML graphs. Start with `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from covegraph.errors import CoveError as CoveError
    from covegraph.models import connect as connect
    from covegraph.runs.recorder import record as record
    from covegraph.runtime.compiler import load as load

# Imported on first use, because LangGraph takes most of a second and `cove --help` needs none.
_HOMES = {
    "CoveError": "errors",
    "connect": "models",
    "load": "runtime.compiler",
    "record": "runs.recorder",
}
__all__ = ["CoveError", "connect", "load", "record"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'covegraph' has no attribute '{name}'")
    return getattr(import_module(f"covegraph.{_HOMES[name]}"), name)
