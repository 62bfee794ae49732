"""Asking a model for the statements in a sentence or a query, and reading its reply."""

import math
from contextlib import suppress
from typing import Any

from covegraph.claims.record import Claim
from covegraph.claims.screening import GIVEN_AWAY
from covegraph.extend import Parser, Reply, Step, Unreadable, parsers
from covegraph.results import made_by
from covegraph.text.coverage import new_names
from covegraph.text.questions import is_no_answer
from covegraph.text.words import overlap, stretch_without

# In doubt, check. "It states no fact" has to be this likely, and more so with a name or a figure.
_SURE_OF_NOTHING, _SURE_IF_NAMED = 0.65, 0.95


async def restate(
    step: Step, template: str, model: str | None, sentence: str = "", context: str = ""
) -> list[Claim] | None:
    """The model's statements, which may be none. None means that there surely is no fact."""
    given = {"sentence": sentence, "context": context}
    reply = await step.ask(template, given, model=model, logprobs=True)
    parser = parsers()[step.pack.template(template).parser or "text"]
    try:
        parsed = parser.parse(reply, step.variables)
    except Unreadable:
        if reply.finish == "length":
            step.problem(f"the reply to {template} was cut off. Raise its max_tokens.")
        return []
    if parsed != []:
        return [made_by(claim, ["statement"], [reply.call]) for claim in offered(parsed)]
    needed = _SURE_IF_NAMED if new_names(sentence, context) else _SURE_OF_NOTHING
    return None if is_no_answer(sentence) or _chance_of_nothing(reply, parser) >= needed else []


def offered(parsed: Any) -> list[Claim]:
    """Claims from texts or records. The `value` is what the question really withholds."""
    claims = []
    for each in parsed if isinstance(parsed, list) else [parsed]:
        record = each if isinstance(each, dict) else {"statement": each}
        if not isinstance(record.get("statement"), str):
            continue
        statement = record["statement"].strip()
        question, value = (str(record.get(key) or "") for key in ("question", "value"))
        if not value or value not in statement or overlap(value, question) > GIVEN_AWAY:
            value = stretch_without(statement, question) if question else ""
        claims.append(Claim(statement=statement, question=question or None, value=value or None))
    return claims


def _chance_of_nothing(reply: Reply, parser: Parser) -> float:
    """The probability of all the openings that say "no fact". With none known, the reply stands."""
    first = next((token for token in reply.tokens if token.text.strip()), None)
    if not first:
        return 1.0
    chance = math.exp(first.logprob)
    for text in first.top.keys() - {first.text}:
        with suppress(Unreadable, KeyError):
            chance += math.exp(first.top[text]) * (parser.parse(Reply(text), {}) == [])
    return chance
