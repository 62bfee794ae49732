"""Runs and evals as self-contained pages, and graphs as drawings."""

from covegraph.viewer.drawing import mermaid, svg
from covegraph.viewer.page import html, open_saved, show

__all__ = ["html", "mermaid", "open_saved", "show", "svg"]
