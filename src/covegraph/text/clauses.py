"""A sentence as clauses, one for each asserted value, and what is left when some must go."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from covegraph.text.markup import LINK_TARGET, prose_only
from covegraph.text.values import kind
from covegraph.text.words import Span

_PREPOSITION = (
    "in|on|at|from|for|with|by|during|until|since|between|under|near|before|after|around|as|to"
)
# Where an addition can begin, so that the sentence may also end just before it.
JOINT = re.compile(
    r"\s*[,;:(–—]|\s+(?:and|but|or|who|which|where|while|when|because|including|best|known|born"
    rf"|located|{_PREPOSITION})\b"
)
_PHRASE = re.compile(rf",?\s*(?:{_PREPOSITION})\s+(?:the\s+|an?\s+)?", re.IGNORECASE)
_LIST_LINK = re.compile(r"(?:,|,? (?:and|or)) (?:the |an? )?[\"“*]*")
_NATIONALITY = re.compile(r"(?:an|ish|ese|ch|i|ss|ek)$")
_CLOSING = re.compile(rf"(?:[\"”'’*_`]|{LINK_TARGET})*")
_OPENS_DEPENDENT = re.compile(
    r"\W*(although|though|while|when|if|because|since|after|before|despite|as|born|both|either)\b",
    re.IGNORECASE,
)
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|can|will|[a-z]{2,}ed|became|began|won|led|made|wrote|took"
    r"|went|grew|held|left|built|fought|taught|met|ran|sold|spent|found|fell|came|gave|lies"
    r"|(?:flow|contain|orbit|include|consist|stand|run|boil|freeze|use|cover|live|produce)s?)\b"
)
_NOT_THE_VERB = re.compile(r"\([^)]*\)|, .*?(?:,|$)|\b(?:who|which|that)\b.*")
_LEFT_HANGING = re.compile(
    r"\b(?:(?:between|both|either|neither|only|whereas)(?: \S+){1,4}|from \d+|leading|according"
    rf"|and|or|the|an?|{_PREPOSITION})$"
)


def clause_spans(sentence: str, values: list[Span]) -> list[Span]:
    """Cuts the sentence between its values, which are in order and do not overlap."""
    cuts, prose = [0], prose_only(sentence)
    for (_, end), (start, _) in pairwise(values):
        joint = JOINT.search(prose, end, start)
        cuts.append(joint.start() if joint else _closed(sentence, end))
    return list(pairwise([*cuts, len(sentence)]))


@dataclass
class _Clause:
    lead: str  # the words before the value
    value: str
    tail: str
    keep: bool

    @property
    def text(self) -> str:
        return self.lead + self.value + self.tail

    @property
    def is_short(self) -> bool:
        return len(self.value.split()) <= 3

    def is_only(self, link: re.Pattern[str]) -> bool:
        return bool(link.fullmatch(self.lead)) and not re.search(r"\w", self.tail)


def trim(sentence: str, values: list[tuple[Span, str | None]]) -> str:
    """The sentence with each value replaced by its text, or taken out where that is None.

    Cutting from the middle could attach a fact to the wrong verb, so only brackets, list items
    and leading phrases go from there. Otherwise the sentence ends early, or goes altogether.
    """
    spans = [span for span, _ in values]
    if any(new is None for _, new in values) and (simpler := _without_brackets(sentence, values)):
        return trim(*simpler)
    clauses = [
        _Clause(sentence[a:start], new or "", sentence[end:b], new is not None)
        for (a, b), ((start, end), new) in zip(clause_spans(sentence, spans), values, strict=True)
    ]
    if all(clause.keep for clause in clauses):
        return "".join(clause.text for clause in clauses)
    text = _ending_early(_without_opening(_without_list_items(_without_adjective(clauses))))
    if not text or _OPENS_DEPENDENT.match(text) or not _VERB.search(_NOT_THE_VERB.sub(" ", text)):
        return ""
    text = re.sub(r"\b(is|was) a (?=[aeio])", r"\1 an ", text.rstrip(" ,;:"))
    text = re.sub(r"\b(is|was) an (?=[bcdfgj-np-tv-z])", r"\1 a ", text)
    if not _is_balanced(text) or _LEFT_HANGING.search(text):
        return ""
    return text if re.search(r"[.!?][\"”]?$", text) else text + "." * sentence.endswith((".", '."'))


def _is_balanced(text: str) -> bool:
    closed = all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]"))
    return closed and not any(text.count(mark) % 2 for mark in ('"', "**", "`"))


def _closed(sentence: str, end: int) -> int:
    return _CLOSING.match(sentence, end).end()  # type: ignore[union-attr]


def _without_brackets(
    sentence: str, values: list[tuple[Span, str | None]]
) -> tuple[str, list[tuple[Span, str | None]]] | None:
    """Removes the first bracket that holds a lost value, if there is one."""
    for bracket in re.finditer(r" ?\([^()]*\)", sentence):
        a, b = bracket.span()
        inside = [new for (start, end), new in values if a <= start and end <= b]
        outside = [(span, new) for span, new in values if span[1] <= a or b <= span[0]]
        if None in inside and outside and len(inside) + len(outside) == len(values):
            moved = [((s, e) if e <= a else (s - b + a, e - b + a), new) for (s, e), new in outside]
            return sentence[:a] + sentence[b:], moved
    return None


def _without_adjective(clauses: list[_Clause]) -> list[_Clause]:
    """Makes "was a poet", or "was Irish", of "was an Irish poet"."""
    for at, (adjective, noun) in enumerate(pairwise(clauses)):
        if noun.lead != " " or not (lead := re.fullmatch(r"(.*\b(?:is|was)) an? ", adjective.lead)):
            continue
        if not adjective.keep:
            noun.lead = f"{lead[1]} a "
            return [*clauses[:at], *clauses[at + 1 :]]
        if adjective.value[:1].isupper() and not any(c.keep for c in clauses[at + 1 : at + 3]):
            if not _NATIONALITY.search(adjective.value):
                break
            return [*clauses[:at], _Clause(f"{lead[1]} ", adjective.value, "", keep=True)]
    return clauses


def _without_list_items(clauses: list[_Clause]) -> list[_Clause]:
    """Mends the first "A, B and C", of which any part may be lost."""
    links = [
        item.is_only(_LIST_LINK)
        and (not item.keep or kind(item.value) != "phrase" or item.is_short)
        for item in clauses[1:]
    ]
    first = links.index(True) if True in links else 0
    last = first + 1 + [*links[first:], False].index(False)
    if clauses[last:] and not JOINT.match(clauses[last].lead):
        last -= 1  # "and the 6th President" is more than an item
    items = clauses[first:last]
    if len(items) < 2:
        return clauses
    kept = [item for item in items if item.keep]
    conjunction = re.search(r"\b(and|or)\b", items[-1].lead)
    plain = not any(re.search(r"[\"“”*]|\w", item.tail) for item in items)
    if not kept or not conjunction or not plain:
        return clauses
    if re.search(r"\b(between|both) $", items[0].lead):
        return clauses
    if not items[0].keep and re.search(r"\b(other \w+|rest) of $", items[0].lead):
        return clauses  # "other parts of Europe and Asia" is not "other parts of Asia"
    names = [re.sub(r"^,? ?(and |or )?", "", k.lead) * (k is not items[0]) + k.value for k in kept]
    listed = f"{', '.join(names[:-1])} {conjunction[0]} {names[-1]}" if kept[1:] else names[0]
    lead = items[0].lead
    if re.match(r"(the|an?) ", listed):  # the new first item brings its own article
        lead = re.sub(r"\b(the|an?) $", "", lead)
    mended = _Clause(lead, listed, items[-1].tail, keep=True)
    # What follows may have been said of the last item alone.
    after = clauses[last:] if items[-1].keep else [replace(c, keep=False) for c in clauses[last:]]
    return [*clauses[:first], mended, *after]


def _without_opening(clauses: list[_Clause]) -> list[_Clause]:
    """Makes "She left" of "In 1920, she left"."""
    if clauses[1:] and not clauses[0].keep and clauses[0].is_only(_PHRASE):
        rest = clauses[1]
        if not (lead := rest.lead.lstrip(", ")) or not JOINT.match(f" {lead}"):
            opened = _Clause(lead[:1].upper() + lead[1:], rest.value, rest.tail, rest.keep)
            return [opened, *clauses[2:]]
    return clauses


def _ending_early(clauses: list[_Clause]) -> str:
    """Everything before the first lost clause, and any "in 1920" that belongs with that."""
    lost = next((at for at, clause in enumerate(clauses) if not clause.keep), len(clauses))
    while 0 < lost < len(clauses) and not JOINT.match(clauses[lost].lead):
        lost -= 1  # "a British actress" stands or falls as one
    kept = clauses[:lost]
    if kept and clauses[lost:] and clauses[lost].is_only(_PHRASE):
        following = clauses[lost + 1 : lost + 2]
        kept += [clause for clause in following if clause.keep and clause.is_only(_PHRASE)]
    return "".join(clause.text for clause in kept)
