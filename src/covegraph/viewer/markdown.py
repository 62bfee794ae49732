"""Markdown as a tree whose text keeps its place in the source, so that spans can be marked.

An element is `[tag, properties, *children]`, and a text is `[offset, text]`. No HTML is made:
the page builds elements from the tags, which the parser chooses and the text cannot.
"""

import re
from functools import lru_cache
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

Tree = list[Any]

# Without `reference`, a link's definition stays visible. Without `text_join`, each text is
# a stretch of the source.
_PARSER = MarkdownIt("js-default").disable(["reference", "text_join"])
_DEEPEST = 40  # the parser drops what is nested much deeper, so such a text is shown as it is
_LINE_BREAK = re.compile(r"\r\n?|\n")
_DESTINATION = re.compile(r"[*_`~]*\]\((?:[^()\n]|\([^()\n]*\))*\)")


@lru_cache(maxsize=8)  # a draft is often its own answer
def markdown_tree(source: str) -> Tree:
    tokens, builder = _PARSER.parse(source), _Builder(source)
    nested = (each for token in tokens for each in [token, *(token.children or [])])
    if max(accumulate(each.nesting for each in nested), default=0) > _DEEPEST:
        return ["div", {}, [0, source]]
    builder.add(tokens)
    return builder.open[0]


class _Builder:
    """The parser gives lines but no offsets, so each text is looked for after the one before."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.lines = [0, *(match.end() for match in _LINE_BREAK.finditer(source)), len(source)]
        self.at, self.end = 0, len(source)
        self.open: list[Tree] = [["div", {}]]

    def add(self, tokens: list[Token]) -> None:
        for token in tokens:
            if token.map:
                start, self.end = (self.lines[min(n, len(self.lines) - 1)] for n in token.map)
                self.at = max(self.at, start)
            if not token.hidden:  # the paragraphs of a tight list are
                self._add(token)

    def _add(self, token: Token) -> None:
        if token.nesting > 0:
            self._enter(token)
        elif token.nesting < 0:
            self._leave(token)
        elif token.type == "inline":
            self.at = self._find(token.content.partition("\n")[0])
            self.add(token.children or [])
        elif token.type == "image":
            self._enter(token)
            self.add(token.children or [])
            self._leave(token)
        elif token.type in ("fence", "code_block"):
            if token.type == "fence" and token.map:
                self.at = self.lines[token.map[0] + 1]
            lines = token.content.removesuffix("\n").splitlines(keepends=True)
            self.open[-1].append(["pre", {}, *map(self._text, lines)])
        elif token.type == "code_inline":
            self.open[-1].append(["code", {}, self._text(token.content)])
        elif token.type == "hr":
            self.open[-1].append(["hr", {}])
        elif token.type in ("softbreak", "hardbreak"):
            self.open[-1].append(self._text("\n"))
        elif token.type == "text_special":  # such as \* or &amp;
            self.open[-1].append([self._text(token.markup)[0], token.content])
        elif token.content:
            self.open[-1].append(self._text(token.content))

    def _enter(self, token: Token) -> None:
        element: Tree = [token.tag, {}]
        if token.tag in ("a", "img"):  # nothing is fetched or followed
            element = ["u", {"title": token.attrs.get("href") or token.attrs.get("src")}]
        elif token.tag == "li" and token.info:
            element = ["li", {"value": int(token.info)}]
        elif token.type == "heading_open":  # below the page's own
            element = [f"h{min(int(token.tag[1]) + 3, 6)}", {}]
        self.open[-1].append(element)
        self.open.append(element)

    def _leave(self, token: Token) -> None:
        self.open.pop()
        if token.tag in ("a", "img") and (address := _DESTINATION.match(self.source, self.at)):
            self.at = address.end()

    def _text(self, text: str) -> Tree:
        start = self._find(text)
        if self.source.startswith(text, start):
            self.at = start + len(text)
        return [start, text]

    def _find(self, text: str) -> int:
        return max(self.source.find(text, self.at, self.end), self.at)
