"""The last layer of blindness: a question names its subject and gives nothing away."""

import asyncio
import re
from collections.abc import Iterator

from covegraph.errors import ModelError
from covegraph.extend import Step
from covegraph.text.questions import asks_when, is_closed, lacks_subject, questions_in
from covegraph.text.sentences import sentence_spans
from covegraph.text.values import kind, mentions
from covegraph.text.words import fold

from .claim_record import Check, in_prose

REPLAN = "replan.j2"
REPLAN_GIVEN = ("claim", "value", "context")
_YEAR = re.compile(r"\b\d{4}\b")  # most of what a full date asserts
_QUOTE_WORDS = 3  # a question may hold a shorter sentence, such as a name


async def screen(step: Step, checks: list[Check], model: str | None) -> list[Check]:
    """A faulty question is planned once more, and then withdrawn."""
    passage = step.variables["passage"]
    sentences = [passage[start:end] for start, end in sentence_spans(passage)]
    quotes = {fold(each) for each in sentences if len(each.split()) >= _QUOTE_WORDS}
    sizes = {len(quote) for quote in quotes}

    def fault(check: Check) -> str | None:
        question, value, item = check["question"], check.get("value"), check.get("item")
        if not question:
            return "The plan has no question for it."
        # A question about a list's item has to name that item.
        rest = re.sub(re.escape(item), " ", question, flags=re.IGNORECASE) if item else question
        if item and len(checks) > 1 and rest == question and not mentions(question, item):
            return "Its question did not name the item."
        if value and any(mentions(rest, part) for part in [value, *_YEAR.findall(value)]):
            return "Its question gave the answer away."
        if not quotes.isdisjoint(_stretches(fold(rest), sizes)) or is_closed(question):
            return "Its question repeated the draft."
        if value and asks_when(question) and kind(value) == "name" and in_prose(check):
            return "Its question asked for something else."
        return "Its question named no subject." if lacks_subject(question) else None

    async def mended(check: Check) -> Check:
        if check.get("settled") or not fault(check):
            return check
        given = {name: check.get(name) or "" for name in REPLAN_GIVEN}
        try:
            reply = await step.ask(REPLAN, given, model=model)
        except ModelError as error:
            step.problem(str(error))
            return check | {"question": None, "note": str(error), "settled": True}
        check = check | {"question": next(iter(questions_in(reply.text)), None)}
        return check | {"question": None, "note": note} if (note := fault(check)) else check

    return list(await asyncio.gather(*map(mended, checks)))


def _stretches(text: str, sizes: set[int]) -> Iterator[str]:
    """Looking these up stays quick where searching for each line of a long list would not."""
    return (text[at : at + size] for size in sizes for at in range(len(text) - size + 1))
