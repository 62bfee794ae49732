"""The last layer of blindness: a question names its subject and gives nothing away."""

import asyncio
import re
from collections.abc import Iterator
from typing import cast

from covegraph.claims.passing import Record
from covegraph.claims.record import Claim, failure, gained
from covegraph.errors import ModelError
from covegraph.extend import Flow, Lineage, Step
from covegraph.results import made_by
from covegraph.text.questions import is_closed, lacks_subject, options_of, questions_in
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import NEGATIONS, fold, mentions, overlap, stems

REPLAN = "replan.j2"
_REPLAN_GIVEN = ("claim", "value", "context")
GIVEN_AWAY = 0.5  # of a value's words. "Which battle?" may ask for the Battle of Hastings
_QUOTE_WORDS = 3  # a question may hold a shorter sentence, such as a name


def check_screening(flow: Flow, source: Lineage) -> None:
    flow.variable("passage")
    flow.template(REPLAN, "kind", dict.fromkeys(_REPLAN_GIVEN, flow.derived(source)))


async def screen_plan(step: Step, checks: list[Record], model: str | None) -> list[Record]:
    return cast(list[Record], await screen(step, cast(list[Claim], checks), model))


async def screen(step: Step, claims: list[Claim], model: str | None) -> list[Claim]:
    """A faulty question is planned once more, and then withdrawn."""
    passage = step.variables["passage"]
    sentences = [passage[start:end] for start, end in sentence_spans(passage)]
    quotes = {fold(each) for each in sentences if len(each.split()) >= _QUOTE_WORDS}
    sizes = {len(quote) for quote in quotes}

    def fault(claim: Claim, question: str | None) -> str | None:
        value, item = claim.get("value"), claim.get("item")
        if not isinstance(question, str) or not question:
            return "The plan has no question for it."
        rest = re.sub(re.escape(item), " ", question, flags=re.IGNORECASE) if item else question
        if not quotes.isdisjoint(_stretches(fold(rest), sizes)):
            return "Its question repeated the draft."
        # A choice favours neither side. Nor does "Can owls swim?" give away that they cannot.
        said = claim.get("statement") or ""
        hidden = set(stems(said)) - set(stems(question))
        is_choice = all(overlap(option, said) for option in options_of(question) or [""])
        # "Where was the Vietnam War?" has its answer from the query, and not from the draft.
        is_query = item == value and mentions(step.variables.get("query", ""), item or "")
        if not (is_query or is_choice or (hidden and hidden <= NEGATIONS)):
            if overlap(value, question) > GIVEN_AWAY if value else mentions(question, said):
                return "Its question gave the answer away."
            if is_closed(question):
                return "Its question asked for yes or no."
        if item and item != value and len(claims) > 1 and not _names(question, item):
            return "Its question did not name the item."
        return "Its question named no subject." if lacks_subject(question) else None

    async def screened(claim: Claim) -> Claim:
        if "questions" in claim:
            claim = claim | {"questions": [q for q in claim["questions"] if not fault(claim, q)]}
        if not fault(claim, claim.get("question")):
            return claim
        has_failed = any(finding["kind"] == "failure" for finding in claim.get("findings", []))
        if has_failed or claim.get("note"):  # it was withdrawn before
            return claim | {"question": None}
        fact = claim.get("statement") or claim.get("claim")
        given = {"claim": fact, "value": claim.get("value") or "", "context": claim.get("context")}
        try:
            reply = await step.ask(REPLAN, given, model=model)
        except ModelError as error:
            return gained(claim, failure(step, error)) | {"question": None, "note": str(error)}
        question = next(iter(questions_in(reply.text)), None)
        note = fault(claim, question)
        claim = made_by(claim, [f"question of {step.path}"], [reply.call])
        return claim | ({"question": None, "note": note} if note else {"question": question})

    return list(await asyncio.gather(*map(screened, claims)))


def _names(question: str, item: str) -> bool:
    """An item may be all small words, as "The Who" is."""
    return mentions(question, item) or f" {fold(item)} " in f" {fold(question)} "


def _stretches(text: str, sizes: set[int]) -> Iterator[str]:
    """Looking these up stays quick where searching for each line of a long list would not."""
    return (text[at : at + size] for size in sizes for at in range(len(text) - size + 1))
