"""Read a list reply, and take items out of it without disturbing the rest."""

import re
from collections.abc import Mapping, Set

from covegraph.text.items import MARKER, Item, find_items
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import Span, blank, stems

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
    if not items or has_code_or_table(text):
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


def has_code_or_table(text: str) -> bool:
    return bool(_CODE_OR_TABLE.search(text))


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


def remark_spans(text: str) -> list[tuple[Span, str]]:
    """What a list says beside its items, each with the item that it is a gloss on, if any."""
    items = find_items(_stops_outside_quotes(text))
    glosses = [((i.closing, i.gloss_end), text[i.start : i.end]) for i in items]
    around = blank(text, [(item.opening, item.gloss_end) for item in items], "\0")
    others = [(span, "") for span in sentence_spans(text) if "\0" not in around[slice(*span)]]
    said = (((a, b), item) for (a, b), item in sorted(glosses + others) if stems(text[a:b]))
    return [((a, b), item) for (a, b), item in said if not text[a:b].rstrip("*_").endswith(":")]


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
