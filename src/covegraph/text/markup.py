"""Inline Markdown: the parts of a sentence that are not its prose."""

import re

from covegraph.text.words import blank

LINK_TARGET = r"\]\((?:[^()\s]|\([^()\s]{0,100}\)){0,500}\)"
_NOT_PROSE = re.compile(
    rf"`[^`]{{1,200}}`|{LINK_TARGET}"
    r"|https?://[^\s<>]*[\w/]"
    r"|\[\^?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\](?!\()"  # a footnote's mark
)
_BARE_VALUE = re.compile(r"`[\w.,]+`")  # "The port is `5432`" states a fact


def prose_only(sentence: str) -> str:
    """The sentence with its code, addresses and footnote marks blanked. Offsets still hold."""
    found = _NOT_PROSE.finditer(sentence)
    return blank(sentence, [each.span() for each in found if not _BARE_VALUE.fullmatch(each[0])])


def without_emphasis(text: str) -> str:
    return re.sub(r"\*\*(\S(?:.{0,200}?\S)??)\*\*", r"\1", text)


def unlinked(text: str, label: str) -> str:
    """The text with the links on `label` taken off."""
    return re.sub(rf"\[({re.escape(label)}){LINK_TARGET}", r"\1", text)
