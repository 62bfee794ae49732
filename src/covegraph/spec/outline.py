"""The public path of `outline`."""

from covegraph.runtime.outline import outline

__all__ = ["outline"]
