"""Decide in code whether an answer states a claimed value, and say "unknown" when it cannot."""

import re
from collections.abc import Iterable
from typing import Literal

from covegraph.text.dates import Agreement, Date, compare_dates, find_dates
from covegraph.text.names import ORDINARY, QUALIFIERS, compare_names, name_spans, same_word
from covegraph.text.quantities import Quantity, compare_quantities, find_quantities
from covegraph.text.words import ARTICLES, SMALL_WORDS, Span, blank, fold

Kind = Literal["date", "number", "name", "phrase"]

_NEGATION = re.compile(
    r"(?:\b(?:[Nn]ot(?! only| just)|NOT|never|Never(?= [a-z])|[Nn]either|nor|no(?= \w)"
    r"|rather than|instead of|other than|except|unlike)|n['’]t)\b"
    r"(?P<scope>(?: (?:born )?in [A-Z][\w ]{0,40}, (?=[A-Z]))?.*?)"  # not in Paris, France
    r"(?=[,;.!?](?:\s(?!\d)|$)|\bbut\b|$)",
    re.MULTILINE,
)
_AUXILIARY = re.compile(r"\b(?:is|was|are|were|did|does|has|had) ?$")
_DOUBT = re.compile(
    r"(?:\bnot|n['’]t|cannot) (?:know|sure|certain|say|tell|have|find|mention)|\bno information"
    r"|\b(?:unknown|unclear|unsure|sorry|either)\b|[^,] or ",
    re.IGNORECASE,
)
_BEFORE_OR_AFTER = re.compile(r"\b(?:before|after|prior to) $", re.IGNORECASE)
_ROUGHLY = re.compile(r"\b(?:about|around|circa|c\.|approximately) ", re.IGNORECASE)
_VERB = re.compile(r"(?:['’]s)? (?!in |near )[a-z]")
_QUOTED = re.compile(r'"([^"\n]{1,200}?)[,.]?"|“([^“”\n]{1,200}?)[,.]?”')
_ELIDED = re.compile(r"\b[a-z]{1,4}['’](?=[A-ZÀ-Þ])")  # the article of l'Italie
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]")
_LONGEST_VALUE = 500


def compare(claimed: str, answer: str) -> Agreement:
    """Whether `answer`, a phrase, sentence or list, states the claimed value.

    "differ" needs a real conflict between values of one kind. Whatever might be a paraphrase
    or a partial match is "unknown", for a model to judge.
    """
    if not fold(claimed) or not fold(answer):
        return "unknown"
    if claimed.casefold().split() == answer.casefold().split():
        return "agree"
    if len(claimed) > _LONGEST_VALUE or (_DOUBT.search(answer) and not _DOUBT.search(claimed)):
        return "unknown"
    if _NEGATION.search(claimed):
        return "agree" if mentions(answer, claimed) else "unknown"
    denials = list(_NEGATION.finditer(answer))
    result = _compare(claimed, blank(answer, [denial.span() for denial in denials]))
    if result == "agree":
        # "Paris is not the capital" names Paris without affirming it.
        clause = re.split(r"[;.] | but ", answer[: denials[0].start()])[-1] if denials else ""
        denies = _AUXILIARY.search(clause) and _compare(claimed, clause) == "agree"
        return "unknown" if denies else "agree"
    denied = " | ".join(denial["scope"] for denial in denials)
    return "differ" if denials and _compare(claimed, denied) == "agree" else result


def mentions(text: str, value: str) -> bool:
    """Whether `value` is in `text` as whole words, however its dates and numbers are written."""
    if _UNSPACED.search(value):
        return fold(value) in fold(text)
    wanted = " ".join(_without_article(_standard(value).split()))
    if wanted and f" {wanted} " in f" {_standard(text)} ":
        return True
    if _ELIDED.search(text):
        return mentions(_ELIDED.sub("", text), value)
    # The text may give a word of the value a unit or a date that the value does not.
    return not re.search(r"\d", value) and bool(wanted) and f" {fold(value)} " in f" {fold(text)} "


def kind(value: str) -> Kind:
    dates = _dates(value)
    if dates and not _content(_ROUGHLY.sub("", blank(value, _spans(dates)))):
        return "date"
    numbers = find_quantities(value)
    if numbers and not _content(value[: numbers[0].start]):
        rest = blank(value, _spans(numbers))
        if rest == rest.lower() or not _content(rest):
            return "number"
    words = [word for word in re.findall(r"[^\W\d_][\w'’-]*", value) if word not in SMALL_WORDS]
    return "name" if words and not any(word.islower() for word in words) else "phrase"


def fact_spans(sentence: str) -> list[Span]:
    """The quoted titles, dates, numbers and proper names in a sentence, in order."""
    spans = [quoted.span(quoted.lastindex or 0) for quoted in _QUOTED.finditer(sentence)]
    spans += _spans(_dates(blank(sentence, spans)))
    numbers = find_quantities(blank(sentence, spans))
    spans += _spans(number for number in numbers if number.unit)
    rest = blank(sentence, spans)
    # A number word that opens the sentence is capitalised like a name.
    opening = [(n.start, n.end) for n in numbers[:1] if n.start == 0 and not n.unit]
    if opening and rest[opening[0][1] :].lstrip()[:1].islower():
        spans += opening
    spans += name_spans(blank(sentence, spans))
    return sorted(spans + _spans(find_quantities(blank(sentence, spans))))


def _compare(claimed: str, answer: str) -> Agreement:
    match kind(claimed):
        case "date":
            return _compare_dates(claimed, answer)
        case "number":
            return _compare_numbers(claimed, answer)
        case "name":
            return _compare_names(claimed, answer)
        case "phrase":
            return "agree" if _states(claimed, answer) else "unknown"


def _compare_dates(claimed: str, answer: str) -> Agreement:
    dates = _dates(answer)
    if _BEFORE_OR_AFTER.search(claimed[: _dates(claimed)[0].start]):
        return "agree" if mentions(answer, claimed) else "unknown"
    if not dates and claimed.strip().isdigit():  # it may be a count after all
        year = find_quantities(claimed)[0]
        numbers = [number for number in find_quantities(answer) if number.value >= 100]
        if any(number.value == year.value and not number.hedge for number in numbers):
            return "agree"
        plain = numbers and not any(number.unit or number.hedge for number in numbers)
        return "differ" if plain else "unknown"
    dates = [
        d for d in dates if not _BEFORE_OR_AFTER.search(answer[max(0, d.start - 10) : d.start])
    ]
    result = _every(_some(compare_dates(ours, date) for date in dates) for ours in _dates(claimed))
    return "unknown" if result == "differ" and _ROUGHLY.search(claimed) else result


def _compare_numbers(claimed: str, answer: str) -> Agreement:
    ours = find_quantities(claimed)
    # A year, or the 11 of Apollo 11, answers no question about an amount.
    other = [d for d in _dates(answer) if d.month or abs(ours[0].value) < 1000 or d.form != "point"]
    rest = blank(answer, _spans(other))
    named = {end for start, end in name_spans(rest) if rest[end - 1].isdigit()}
    theirs = [number for number in find_quantities(rest) if number.end not in named]
    results = [_some(compare_quantities(number, found) for found in theirs) for number in ours]
    if len(ours) > 1 and set(results) != {"agree"}:
        return "unknown"  # 6 feet 2 inches
    counted = _content(blank(claimed, _spans(ours)))
    said = _content(blank(answer, _spans(theirs)))
    same_thing = any(same_word(word, found) for word in counted for found in said)
    if counted and said and not same_thing and not ours[0].unit:
        return "unknown"  # three goals, three assists
    return results[0]


def _compare_names(claimed: str, answer: str) -> Agreement:
    if _states(claimed, answer):
        return "agree"
    undated = blank(answer, _spans(date for date in _dates(answer) if date.month))
    spans = name_spans(undated)
    names = dict.fromkeys(answer[start:end] for start, end in spans)
    results = [compare_names(claimed, name[:_LONGEST_VALUE]) for name in names]
    if "agree" in results or _states_each_part(claimed, list(names)):
        return "agree"
    # In "Raphael was a painter" the only name is the subject, which is no rival.
    subject_only = len(spans) == 1 and answer[: spans[0][0]] in ("", "The ")
    if (subject_only and _VERB.match(answer, spans[0][1])) or _UNSPACED.search(claimed):
        return "unknown"
    return _some(results)


def _states_each_part(claimed: str, names: list[str]) -> bool:
    """Whether the names cover "in Florence, Italy" or "Lennon and McCartney" in any order."""
    spans = name_spans(claimed)
    parts = (_some(compare_names(claimed[a:b], name) for name in names) for a, b in spans)
    return not _content(blank(claimed, spans)) and _every(parts) == "agree"


def _states(claimed: str, answer: str) -> bool:
    """Whether the claimed words are in the answer, and not just as part of a longer name."""
    if _UNSPACED.search(claimed):
        return fold(claimed) == fold(answer)
    wanted = _without_article(_standard(claimed).split())
    inside = []
    for start, end in name_spans(answer):
        name = _standard(answer[start:end]).split()
        if len(name) > len(wanted) and _find(wanted, name):
            inside.append((start, end))
    words = _standard(blank(answer, inside, "x")).split()
    return any(index == 0 or words[index - 1] not in QUALIFIERS for index in _find(wanted, words))


def _find(wanted: list[str], words: list[str]) -> list[int]:
    starts = range(len(words) - len(wanted) + 1) if wanted else ()
    return [i for i in starts if all(same_word(w, words[i + j]) for j, w in enumerate(wanted))]


def _standard(text: str) -> str:
    """Folded text in which each date and number has one spelling."""
    dates = [date for date in find_dates(text) if date.month or date.form == "range"]
    spelled = [(date.start, date.end, _spell_date(date)) for date in dates]
    spelled += [(n.start, n.end, _spell(n)) for n in find_quantities(blank(text, _spans(dates)))]
    pieces = []
    position = 0
    for start, end, spelling in sorted(spelled):
        pieces += [text[position:start], spelling]
        position = end
    return fold(" ".join([*pieces, text[position:]]))


def _spell_date(date: Date) -> str:
    years = " ".join(str(abs(year)) for year in dict.fromkeys(date.years or ()))
    month, day = f"month{date.month}" if date.month else "", f"day{date.day}" if date.day else ""
    return f"{years} {month} {day}"


def _spell(number: Quantity) -> str:
    digits = f"{number.value:.15g}".replace(".", "point").replace("-", "minus")
    unit = re.sub(r"\W", "", "".join(map(str, number.unit or ())))
    bound = number.hedge if number.hedge in ("over", "under") else ""
    return f"{bound} {digits}{'th' if number.ordinal else ''} {unit}"


def _dates(text: str) -> list[Date]:
    """Dates, less the likes of "1500 metres"."""
    measures = [(n.start, n.end) for n in find_quantities(text) if n.unit]
    return find_dates(blank(text, measures))


def _spans(found: Iterable[Date | Quantity]) -> list[Span]:
    return [(each.start, each.end) for each in found]


def _content(text: str) -> list[str]:
    return [word for word in fold(text).split() if word not in ORDINARY]


def _without_article(words: list[str]) -> list[str]:
    return words[1:] if len(words) > 1 and words[0] in ARTICLES else words


def _some(results: Iterable[Agreement]) -> Agreement:
    """One claimed value against several candidates: any may agree, but all must differ."""
    seen = set(results)
    return "agree" if "agree" in seen else "differ" if seen == {"differ"} else "unknown"


def _every(results: Iterable[Agreement]) -> Agreement:
    seen = set(results)
    return seen.pop() if len(seen) == 1 else "unknown"
