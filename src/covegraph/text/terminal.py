"""Text that is safe to show in a terminal."""

import re

# Control characters but tab and newline, overrides of the direction, and lone surrogates.
_OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff]")


def printable(text: str) -> str:
    """With a mark for each character that a terminal would obey, so that offsets still hold."""
    return _OBEYED.sub("\ufffd", text)


def printable_line(text: str) -> str:
    return printable(" ".join(text.splitlines()))
