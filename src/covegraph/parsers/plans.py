"""Parsers for the paper's plans, which pair each fact with a question."""

import re

from covegraph.claims.passing import Record
from covegraph.claims.record import CLAIM, item_checks, new_check
from covegraph.claims.replies import NOTHING, whole_lines
from covegraph.extend import Reply, Unreadable, parser
from covegraph.parsers.replies import Variables, numbered
from covegraph.text.lists import is_list
from covegraph.text.questions import questions_in, split_at_question
from covegraph.text.words import fold, mentions

PASSAGE = ("passage", "start")


def _pair(reply: Reply, variables: Variables) -> list[Record]:
    lines = [re.sub(r"^([-*•]|\d+[.)])\s+", "", line) for line in whole_lines(reply)]
    checks = {}
    for fact, question, rest in filter(None, map(split_at_question, lines)):
        check = new_check(variables, fact or variables["passage"])
        checks[fact, question] = check | {"question": question, "answer": rest or None}
    if not checks and not NOTHING.fullmatch(reply.text):
        raise Unreadable("lines of the form 'fact, question?'")
    return list(checks.values())


def _assign(asked: list[Record], variables: Variables) -> list[Record]:
    """Gives each item the question that names it, or else the one in its position."""
    checks = item_checks(variables)
    names = [check["item"] for check in checks]
    for position, check in enumerate(checks):
        about = [one for one in asked if mentions(one["question"], check["item"])]
        if not about and position < len(asked):
            taken = any(mentions(asked[position]["question"], name) for name in names)
            about = [] if taken else [asked[position]]
        # "York" is named by a question on "New York" too; its own is the shortest.
        check |= min(about, key=lambda one: len(fold(one["question"])), default={})
    return checks


@parser("checks", reads=PASSAGE, fields=CLAIM, plans=True)
def checks(reply: Reply, variables: Variables) -> list[Record]:
    """One `fact, question?` on each line, or `None` for a passage with no facts."""
    has_facts = any(split_at_question(line, needs_fact=True) for line in whole_lines(reply))
    if not has_facts and is_list(variables["passage"]) and not NOTHING.fullmatch(reply.text):
        return questions(reply, variables)
    return [check | {"answer": None} for check in _pair(reply, variables)]


@parser("questions", reads=PASSAGE, fields=CLAIM, plans=True)
def questions(reply: Reply, variables: Variables) -> list[Record]:
    """Questions about a list's items, separated by commas or lines."""
    if not (asked := questions_in(reply.text)):
        raise Unreadable("questions that end in '?'")
    return _assign([{"question": question} for question in asked], variables)


@parser("answered_checks", reads=PASSAGE, fields=(*CLAIM, "answer"), plans=True)
def answered_checks(reply: Reply, variables: Variables) -> list[Record]:
    """One `fact, question? answer` on each line."""
    return _pair(reply, variables)


@parser("answered_questions", reads=PASSAGE, fields=(*CLAIM, "answer"), plans=True)
def answered_questions(reply: Reply, variables: Variables) -> list[Record]:
    """One `question? answer` on each line, about a list's items."""
    asked = [{key: c[key] for key in ("question", "answer")} for c in _pair(reply, variables)]
    if not asked:
        raise Unreadable("lines of the form 'question? answer'")
    return [{"answer": None} | check for check in _assign(asked, variables)]


@parser("answers_to_checks", reads=("checks",), fields=(*CLAIM, "answer"))
def answers_to_checks(reply: Reply, variables: Variables) -> list[Record]:
    """Numbered answers, each added to the check of its number."""
    answers = iter(numbered(reply, variables))
    return [check | {"answer": next(answers, None)} for check in variables["checks"]]
