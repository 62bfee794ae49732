"""Read the layout of a list reply: where each item is, and what surrounds it."""

import re
from itertools import pairwise
from typing import NamedTuple

from covegraph.text.sentences import split_paragraph
from covegraph.text.words import JOINED_NAMES, SMALL_WORDS, Span, blank


class Item(NamedTuple):
    """Offsets in `**Name** - gloss`, from left to right."""

    opening: int
    start: int
    end: int
    closing: int
    gloss_end: int


MARKER = r"(?:[-*+–](?=\s|$)|[•◦▪‣]|(?:\*\*|\()?\d{1,3}[.)](?:\*\*)?(?=\s|$|[A-Z][a-z]))"
_MARKER = re.compile(rf"[ \t]*({MARKER})[ \t]*")
_LAYOUT = re.compile(r"\s*(?:#{1,6} |```|~~~|[-*_=]{3,}\s*$)|.*:[*_\s]*$")
_REMARK = re.compile(
    r"[(*_\s]*(?:(?:Sure|Certainly|Of course|Okay|OK|Absolutely|Great question)(?:[!,.]|$)"
    r"|(?:Here|Below)(?: is| are|['’]s)\b|Let me know|(?:I )?[Hh]ope (?:this|that)|Feel free"
    r"|(?:Please n|N)ote(?::| that)|Keep in mind|Would you like|Do you want|If you [a-z]"
    r"|Is there any|(?:These|Those|They|There) (?:[a-z]+ ){2}|This (?:list|is [a-z])"
    r"|(?:All|Each) of the[sm])"
)
_INTRODUCTION = re.compile(
    r"(?!\W*(?:Please n|N)ote).*: \S|(?:They|These) (?:are|include) \S+(?: \S+)?(?:,| and) "
)
_LEAD_IN = re.compile(
    r"(?:He|She|It|They|These|Some|Examples|[^\s,;]+(?: [^\s,;]+){1,20}?)"
    r" (?:are|were|is|was|includes?|included|such as)(?: (?:[a-z]+ed|born) (?:at|by|in))? +"
)
_PREDICATE = re.compile(r" (?:are|were) ")
_ENCLOSED = re.compile(
    r'"[^"]{1,200}"|“[^“”]{1,200}”|\([^()]{0,200}\)|\[[^][]{0,200}\]|`[^`]{1,200}`'
    r"|\*\*[^*]{1,200}\*\*|\*[^*]{1,200}\*|(?<!\w)['‘]\w.{0,100}?['’](?!\w)"
)
_INNER_COMMA = re.compile(
    r"(?<=\d),(?=\d{3}(?!\d))|,(?= (?:Jr|Sr|Inc|Ltd|LLC|Ph\.?D|M\.D|D\.?C|Esq)\b)"
    r"|\b(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d\d?(?:\w\w)?, \d{4}\b"
)
_COMMA = re.compile(r"[,，、]")
_AND = re.compile(r" (?:and|or) ")
_JOINER = re.compile(r"\s*(?:(?:and|or|&)(?:\s+|$))?")
_LINE_END = re.compile(r"(?:[,;]| and|[,;] (?:and|or))$")
_ETCETERA = re.compile(r"etc|so on|(?:among |many )?(?:others|more)|respectively")
_GLOSS = re.compile(r" [-–—]{1,2}(?: |$)|(?<=[^\W\d])—| [(\[]|:$|: (?=[a-z]|(?:\S+ ){1,3}[a-z])")
_WRAPPED = re.compile(
    r"""(\*{1,3}["“]?|_{1,2}|["“`]|['‘]|\[(?=[^]]*\]\())(\S.{0,200}?)[:,]?"""
    r"""(["”]?\*{1,3}|_{1,2}|["”`]|['’]|\]\([^)]{0,500}\))(?=$|[:,.]|\s+[-–—(a-z]|—)"""
)
_ABBREVIATION = re.compile(r"(?:\b(?:Jr|Sr|Inc|Ltd|Co|Corp|Bros|St)|\.[A-Z])\.$")


def find_items(text: str) -> list[Item]:
    """Every item in order. An introduction and closing remarks are not items."""
    lines = [line.span() for line in re.finditer(r"[^\r\n]+", text) if line[0].strip()]
    items = _marked_items(text, lines) or _unmarked_items(text, lines)
    return [item for item in items if _is_item(text[item.start : item.end])]


def _is_item(name: str) -> bool:
    return any(map(str.isalnum, name)) and not _ETCETERA.fullmatch(name)


def _marked_items(text: str, lines: list[Span]) -> list[Item]:
    items: list[Item] = []
    depth = None  # the indent of the item that deeper lines would belong to
    for start, end in lines:
        line = text[start:end]
        indent = len(line) - len(line.lstrip())
        marker = _MARKER.match(text, start, end)
        numbered = marker is not None and any(map(str.isdigit, marker[1]))
        if depth is not None and indent > depth + 1:
            items[-1] = items[-1]._replace(gloss_end=start + len(line.rstrip()))
        elif not marker or marker.end() == end or (_LAYOUT.match(line) and not numbered):
            depth = None
        else:
            spans = _numbered_in_line(text, marker.end(), end) if "1" in marker[1] else []
            items += [_line_item(text, *span) for span in spans or [(marker.end(), end)]]
            depth = indent
    return items


def _numbered_in_line(text: str, start: int, end: int) -> list[Span]:
    """The parts of `1. A 2. B 3. C`, given what follows the first number."""
    edges = [start]
    for number in re.compile(r" \(?(\d{1,3})[.)] ").finditer(text, start, end):
        if int(number[1]) == len(edges) // 2 + 2:
            edges += number.span()
    return list(zip(edges[::2], [*edges[1::2], end], strict=True))


def _unmarked_items(text: str, lines: list[Span]) -> list[Item]:
    bodies = [_body(text, *line) for line in lines if not _LAYOUT.match(text, *line)]
    rows = [(start, end) for start, end in bodies if start < end]
    rows = [row for row in rows if not _is_sentence(text[slice(*row)])] or rows
    items = []
    for row in rows:
        inline = _inline_items(text, *row)
        # On a line of its own, "Paris, Texas" is one item.
        items += inline if len(rows) == 1 or len(inline) > 3 else [_line_item(text, *row)]
    return items


def _is_sentence(line: str) -> bool:
    """Whether an unmarked line reads as a remark beside the list."""
    plain = [word for word in line.split() if word.islower() and word not in SMALL_WORDS]
    listing = line.count(",") > 1 or _GLOSS.search(line)
    return line.endswith((".", "!", "?")) and len(plain) > 2 and not listing


def _body(text: str, start: int, end: int) -> Span:
    """A line without the remarks before and after its list."""
    line = text[start:end]
    kept: list[Span] = []
    for first, last in split_paragraph(line):
        sentence = line[first:last]
        if not _REMARK.match(sentence) or (not kept and _INTRODUCTION.match(sentence)):
            kept.append((first, last))
        elif kept:
            break
    return (start + kept[0][0], start + kept[-1][1]) if kept else (start, start)


def _lead_in(line: str) -> int:
    """The length of "The colours are " or "Some painters: " at the start of a line."""
    label, colon, rest = line.partition(": ")
    words = label.strip("*").split()
    wordy = any(word.islower() and word not in SMALL_WORDS for word in words)
    heading = len(words) == 1 and re.search(r"(?:s|Answer|^A)$", words[0]) and rest
    if colon and (wordy or heading):
        return len(label) + 2
    if lead := _LEAD_IN.match(line):
        rest = line[lead.end() :]
        if "," in rest or " and " in rest or (line.startswith("The ") and not rest[:1].islower()):
            return lead.end()
    return 0


def _inline_items(text: str, start: int, end: int) -> list[Item]:
    if re.fullmatch(r"\[[^][]*\]", text[start:end]):  # a JSON or Python list
        start, end = start + 1, end - 1
    line = text[start:end]
    whole = [m.span() for p in (_ENCLOSED, _INNER_COMMA, JOINED_NAMES) for m in p.finditer(line)]
    masked = blank(line, whole, "X")
    first = _lead_in(masked)
    last = _first_sentence_end(line, first)
    predicate = None if first else _PREDICATE.search(masked, 0, last)
    if predicate and _AND.search(masked, 0, predicate.start()):
        last = predicate.start()
    last = first + len(line[first:last].rstrip())
    if line.endswith(".", first, last) and not _ABBREVIATION.search(line, first, last):
        last -= 1

    separator = re.compile("[;；]") if re.search("[;；]", masked[first:last]) else _COMMA
    cuts = [first - 1, *(m.start() for m in separator.finditer(masked, first, last)), last]
    parts = [(left + 1, right) for left, right in pairwise(cuts)]
    left, right = parts[-1]
    joined = _AND.search(masked + " ", left, right + 1)
    if joined and masked[left : joined.start()].strip():
        alone = len(parts) == 1 and not first
        if not (alone and _is_one_name(line[left : joined.start()], line[joined.end() : right])):
            parts[-1:] = [(left, joined.start()), (min(joined.end(), right), right)]
    return [_item(text, start + left, start + right) for left, right in parts]


def _is_one_name(left: str, right: str) -> bool:
    """Whether "left and right" is like "Harry Potter and the Goblet of Fire"."""
    if right.startswith("the "):
        return " " in left and not left.lower().startswith("the ")
    return bool(re.match(r"(?:The )?(?:Department|Ministry|Institute|Bureau|Academy) ", left))


def _first_sentence_end(line: str, start: int = 0) -> int:
    """Where the items stop, if whole sentences about them follow."""
    sentences = split_paragraph(line[start:]) if line.endswith((".", "!")) else []
    for (_, end), (first, last) in pairwise(sentences):
        if re.match(r"[^\s,]+(?: [^\s,]+)? [a-z]+\b", line[start + first : start + last]):
            return start + end
    return len(line)


def _line_item(text: str, start: int, end: int) -> Item:
    line = _LINE_END.sub("", text[start:end].rstrip())
    item = _item(text, start, start + _first_sentence_end(line))
    return item._replace(gloss_end=max(item.gloss_end, start + len(line)))


def _item(text: str, start: int, end: int) -> Item:
    joiner = _JOINER.match(text, start, end)
    start = joiner.end() if joiner else start
    entry = text[start:end].rstrip()
    end = start + len(entry)
    if wrapped := _WRAPPED.match(entry):
        return Item(
            start, start + wrapped.start(2), start + wrapped.end(2), start + wrapped.end(), end
        )
    gloss = _GLOSS.search(entry)
    name = entry[: gloss.start()] if gloss else entry
    if not _ABBREVIATION.search(name):
        name = name.rstrip(".。… ")
    # Emphasis may be half outside the entry, as in "**1. Oslo**", or cut off.
    first, last = start + len(name) - len(name.lstrip("*")), start + len(name.removesuffix("**"))
    return Item(start, first, max(first, last), start + len(name), end)
