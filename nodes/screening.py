"""The last layer of blindness: a question names its subject and gives nothing away."""

import asyncio
import re
from typing import Any

from covegraph.errors import ModelError
from covegraph.extend import Step
from covegraph.text.questions import asks_when, is_closed, lacks_subject, questions_in
from covegraph.text.sentences import sentence_spans
from covegraph.text.values import fold, kind, mentions

REPLAN = "replan.j2"
REPLAN_GIVEN = ("claim", "value", "context")
Check = dict[str, Any]


async def screen(step: Step, checks: list[Check], model: str | None) -> list[Check]:
    """A faulty question is planned once more, and then withdrawn."""
    passage = step.variables["passage"]
    sentences = [passage[start:end] for start, end in sentence_spans(passage)]

    def fault(check: Check) -> str | None:
        question, value, item = check["question"], check.get("value"), check.get("item")
        if not question:
            return "The plan has no question for it."
        # A question about a list's item has to name that item.
        rest = re.sub(re.escape(item), " ", question, flags=re.IGNORECASE) if item else question
        if value and mentions(rest, value):
            return "Its question gave the answer away."
        quotes = any(len(s.split()) > 2 and fold(s) in fold(rest) for s in sentences)
        if quotes or is_closed(question):
            return "Its question repeated the draft."
        if value and asks_when(question) and kind(value) == "name" and "at" in check:
            return "Its question asked for something else."
        return "Its question named no subject." if lacks_subject(question) else None

    async def mended(check: Check) -> Check:
        if check.get("note") or not fault(check):  # a note says that its call failed
            return check
        given = {name: check.get(name) or "" for name in REPLAN_GIVEN}
        try:
            reply = await step.ask(REPLAN, given, model=model)
        except ModelError as error:
            step.problem(str(error))
            return check | {"question": None, "note": str(error)}
        check = check | {"question": next(iter(questions_in(reply.text)), None)}
        return check | {"question": None, "note": note} if (note := fault(check)) else check

    return list(await asyncio.gather(*map(mended, checks)))
