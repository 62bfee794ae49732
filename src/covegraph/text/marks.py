"""Punctuation that several readers of text look for."""

FULL_STOPS = ".。"
LIST_MARKER = r"(?:[-*+•]|\d+[.)])"  # as a pattern: a plain bullet or number
