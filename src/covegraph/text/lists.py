"""Read a list reply, and take items out of it without disturbing the rest."""

import re
from collections.abc import Mapping, Set

from covegraph.text.edits import replace_passages
from covegraph.text.items import MARKER, Item, find_items
from covegraph.text.names import names_in
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import Span, blank, fold

_BETWEEN_ITEMS = re.compile(rf"(?:[\s,;.，、；&]|and\b|or\b|{MARKER})*+")
_CONJUNCTION = re.compile(r"\b(?:and|or)\b|&")
_STOP_INSIDE_QUOTE = re.compile(r'(?<=\w)([,.])(["”])(?=\s|$)')
_STOP_OUTSIDE_QUOTE = re.compile(r'(["”])([,.])(?=\s|$)')
_CLAUSE = re.compile(
    r"\S (?:is|are|was|were|ha[sd]|have|did|does|will|can|won|wrote|became|began|took|made"
    r"|(?<=[^,] )[a-z]{2,}[a-df-z]ed|died|(?!times)[a-z]+s (?:at|in|on|the|an?)) "
    r"|^(?:He|She|It|They|We|I|You) [a-z]|^(?:In|On|At|After|When|However)\b.*\d$"
)
_CODE_OR_TABLE = re.compile(r"```|~~~|-:? ?\| ?:?-|^\| ?:?-", re.MULTILINE)
_HEADING = re.compile(r"(?:#.*|.*:[*_]*|\*\*.*\*\*)\s*")


def item_spans(text: str, cut: bool = False) -> list[Span]:
    """Each occurrence of an item, without its bullet, emphasis, quotes or gloss.

    `cut` says that the reply hit the token limit, so an item that runs to its end is a fragment.
    """
    items = find_items(_stops_outside_quotes(text))
    if cut and items and not text[items[-1].gloss_end :].strip(" ."):
        items.pop()
    return [(item.start, item.end) for item in items]


def list_items(text: str, cut: bool = False) -> list[str]:
    """The items in order, once each whatever their case."""
    items: dict[str, str] = {}
    for start, end in item_spans(text, cut):
        items.setdefault(text[start:end].casefold(), text[start:end])
    return list(items.values())


def is_list(text: str) -> bool:
    """Whether the text is a list of short items, or one short phrase, rather than prose."""
    items = find_items(_stops_outside_quotes(text))
    if not items or _CODE_OR_TABLE.search(text):
        return False
    names = [text[item.start : item.end] for item in items]
    lead_in = text[: items[0].opening].rpartition("\n")[2]
    if re.search(r"\b(?:is|was|at|by|in) +$", lead_in):
        return False
    clauses = sum(bool(_CLAUSE.search(name)) or len(name.split()) > 10 for name in names)
    other_words = len(text.split()) - sum(len(name.split()) for name in names)
    on_lines = "\n" in text[items[0].start : items[-1].start]
    if on_lines:
        return clauses * 3 < len(items) and other_words <= 40 + 15 * len(items)
    rest_of_line = text[items[-1].gloss_end :].partition("\n")[0]
    if len(rest_of_line.split()) > 8 or re.search(r"\d", rest_of_line):
        return False  # more than a closing remark
    return not clauses and other_words <= 20 + 5 * len(items) and "。" not in text[:-1]


def remove_items(text: str, drop: Set[int], replace: Mapping[int, str] | None = None) -> str:
    """`text` with items dropped or replaced, by index into `item_spans(text)`; "" if none is left.

    A gloss describes the item as drafted, so it goes in both cases.
    """
    replace = replace or {}
    source = _stops_outside_quotes(text)
    items = find_items(source)
    if all(index in drop for index in range(len(items))):
        return ""
    if not drop and not replace:
        return text
    pieces = []
    position = 0
    for run in _runs(source, items):
        first, last = items[run[0]], items[run[-1]]
        before = source[position : first.opening]
        entries = [_entry(source, items[i], replace.get(i)) for i in run if i not in drop]
        separators = [source[items[i].gloss_end : items[i + 1].opening] for i in run[:-1]]
        position = last.gloss_end
        if entries:
            pieces += [before, _join(entries, separators)]
            if entries[-1].endswith(".") and source.startswith(".", position):
                position += 1
        else:
            pieces.append(_without_heading(before))
    result = "".join([*pieces, source[position:]])
    if not text.startswith("\n"):
        result = result.lstrip("\r\n")
    return result if source == text else _STOP_OUTSIDE_QUOTE.sub(r"\2\1", result)


def without_remarks_on(text: str, removed: list[str]) -> str:
    """A list less the sentences around it that still speak of a removed item."""
    items, sentences = item_spans(text), sentence_spans(text)
    names = _short_and_full(removed) - _short_and_full([text[a:b] for a, b in items])
    around = blank(text, items, "\0")
    edits = []
    for start, end in sentences:
        sentence = text[start:end]
        named = set(map(fold, names_in(sentence)))
        is_stale = around[start:end] == sentence and named & names
        edits.append(((start, end), "" if is_stale else sentence))
    return replace_passages(text, edits)


def _short_and_full(names: list[str]) -> set[str]:
    return {form for name in map(fold, names) for form in (name, name.rpartition(" ")[2])}


def _stops_outside_quotes(text: str) -> str:
    """Turn `"A," "B."` into `"A", "B".`, which moves no item."""
    return _STOP_INSIDE_QUOTE.sub(r"\2\1", text) if re.search(r',["”]\s', text) else text


def _runs(text: str, items: list[Item]) -> list[list[int]]:
    """Indexes of items, grouped where only separators and markers lie between them."""
    runs: list[list[int]] = []
    for index, item in enumerate(items):
        if index and _BETWEEN_ITEMS.fullmatch(text[items[index - 1].gloss_end : item.opening]):
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _entry(text: str, item: Item, replacement: str | None) -> str:
    if replacement is None:
        return text[item.opening : item.gloss_end]
    return text[item.opening : item.start] + replacement + text[item.end : item.closing].lstrip(":")


def _join(entries: list[str], separators: list[str]) -> str:
    """Move the entries up into the first places, so that each place keeps its number."""
    used = separators[: len(entries) - 1]
    if used and len(used) < len(separators) and _CONJUNCTION.search(separators[-1]):
        number = re.search(r"\d+", used[-1])
        used[-1] = re.sub(r"\d+", number[0] if number else "", separators[-1])
        if len(used) == 1:
            used[-1] = used[-1].removeprefix(",")
    return "".join(entry + after for entry, after in zip(entries, [*used, ""], strict=True))


def _without_heading(before: str) -> str:
    """The text before an emptied group of items, less the group's marker and heading."""
    above = before.rpartition("\n")[0].rstrip()
    rest, _, line = above.rpartition("\n")
    return rest.rstrip() if _HEADING.fullmatch(line) else above
