"""Finding questions in a model's reply, and telling whether one can be asked on its own."""

import re

_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)"
_ASKING = r"(?:who|whom|whose|what|when|where|which|why|how)"
_OPENING = rf"(?:(?:in|on|at|by|for|from|to|with|of|during|under)\s+)?{_ASKING}|{_AUXILIARY}"
_BREAK = r"(?:[,;:|!]|(?<!\bDr)(?<!\bMr)\.|\s[-–—])\s+[\"“*]*"
_START = re.compile(rf"(?:^[\"“*]*|{_BREAK})(?=(?:{_OPENING})\b)", re.IGNORECASE)
# Where no English question word shows it: a comma before anything but a small letter or a digit.
_ANY_START = re.compile(r", ?(?=¿|[^\W\d_a-zß-ÿа-я])|，|[。；] ?")
_END = re.compile(r"[?？](?![\"”'’].*[?？])")  # not the mark of a quoted title
_BULLET = re.compile(r"^[\s,;]*(?:[-*•]\s+|\d{1,4}[.)]\s+|Q\d*:)?[\s\"“*]*")
_PERSON = re.compile(r"\b(he|she|him|his|her)\b")
_CHOICE = re.compile(
    r"(?P<head>[^?]{1,300}[,:，] ?)(?P<first>[^,，]{1,100}?)(?P<or> (?:or|oder|ou|o) |还是)"
    r"(?P<second>[^,，]{1,100})[?？]"
)
_NO_ANSWER = re.compile(
    r"\W*($|unknown\W*$|not (sure|stated|known)\b|(i.m )?sorry,|i(.m| am) (unable|not sure)"
    r"|i (do(n.t| not)|can.?(no)?t|could(n.t| not)) (know|have|say|find|answer|help with))",
    re.IGNORECASE,
)
YES_OR_NO = re.compile(r"\W*(?:(yes|true)|(no|false))(?:[,.!:;]|\W*$)", re.IGNORECASE)
_THING = re.compile(rf"\b{_AUXILIARY} (it|its|they|their|that)\b|\b(this|these)\b")


def questions_in(text: str) -> list[str]:
    """Every question that ends in a question mark, without list markers or lead-ins."""
    pieces = [piece.rsplit("\n", 1)[-1] for piece in re.split(r"[?？]", text)[:-1]]
    questions = [f"{_without_lead_in(_BULLET.sub('', piece)).strip()}?" for piece in pieces]
    return [question for question in questions if re.search(r"\w", question)]


def _without_lead_in(piece: str) -> str:
    """A remark before a question may state the very fact that it tests."""
    starts = (start.end() for start in _START.finditer(piece) if piece[start.end()].isupper())
    return piece[next(starts, 0) :]


def split_at_question(line: str, *, needs_fact: bool = False) -> tuple[str, str, str] | None:
    """What comes before the line's question, the question, and what follows it."""
    if not (end := _END.search(line)):
        return None
    head, rest = line[: end.start()], line[end.end() :]
    starts = list(_START.finditer(head))
    # A fact has commas and words like "who" of its own; the question starts with a capital.
    capitals = [start for start in starts if head[start.end()].isupper()]
    start = next(reversed(capitals or starts or list(_ANY_START.finditer(head))), None)
    fact, question = (head[: start.start()], head[start.end() :]) if start else ("", head)
    if (needs_fact and not fact) or not re.search(r"\w", question):
        return None
    return fact.strip(), f"{question.strip()}?", rest.strip(' ,:|*"”-')


def is_closed(question: str) -> bool:
    """Whether it asks for yes or no, and so states the fact that it tests."""
    return bool(re.match(rf"{_AUXILIARY}\b", question, re.IGNORECASE))


def is_no_answer(reply: str) -> bool:
    return bool(_NO_ANSWER.match(reply))


def options_of(question: str) -> tuple[str, str] | None:
    """A and B, in "Which is larger, A or B?"."""
    choice = _CHOICE.fullmatch(question)
    return (choice["first"], choice["second"]) if choice else None


def reversed_choice(question: str) -> str:
    return _CHOICE.sub(r"\g<head>\g<second>\g<or>\g<first>?", question)


def lacks_subject(question: str) -> bool:
    """Whether it has a pronoun before any name that the pronoun could stand for."""
    unnamed = re.split(r"\s[\"“']?[A-ZÀ-Þ]", question, maxsplit=1)[0]
    return bool(_PERSON.search(unnamed) or _THING.search(unnamed))
