"""Guards against a wrong refutation: why a sure and different answer may leave a claim true."""

import asyncio
import re
from dataclasses import dataclass

from covegraph.extend import Step
from covegraph.results import Source
from covegraph.text import values
from covegraph.text.names import ORDINARY, compare_names, names_in
from covegraph.text.questions import asks_where
from covegraph.text.sentences import sentence_spans
from covegraph.text.subjects import has_pronoun
from covegraph.text.words import blank, overlap

from .claim_record import Check, in_prose
from .one_word import CLEAR_YES, chance_of_yes
from .recall import Recalled

_MISSED = "Its question asked for something else."
_RESTATED = 0.5  # the share of a sentence's other words that come from the query


@dataclass(frozen=True)
class Guards:
    """The templates are those of the `compare` node."""

    step: Step
    model: str | None
    same: str
    several: str
    read: str
    within: str

    async def reason_to_spare(self, claim: Check, reply: Recalled) -> str | None:
        question, value, answer = claim["question"], claim["value"], reply["text"]
        given = {"question": question, "value": value, "answer": answer}
        names_differ = values.kind(value) == "name" and values.compare(value, answer) == "differ"
        if names_differ and asks_where(question):
            if await self._one_within_other(value, answer):
                return "One of the two places lies in the other."
        elif names_differ and await self._yes(self.same, given) > CLEAR_YES:
            return "The two names may mean the same."
        if claim.get("listed") or await self._yes(self.several, given) >= 0.5:
            return "The question may have other right answers."
        if any(_is_beside_the_point(cited, question, answer) for cited in reply["citations"]):
            return "The evidence gives that answer for something else."
        if not in_prose(claim):
            return None
        missed = _has_other_subject(claim) or _is_said_already(claim, answer)
        return _MISSED if missed or not await self._read_back(given) else None

    async def _yes(self, template: str, given: dict[str, str]) -> float:
        return await chance_of_yes(self.step, template, given, self.model)

    async def _one_within_other(self, value: str, answer: str) -> bool:
        """Asked outright whether two places agree, a small model says yes to any two cities."""
        places = [value, answer.partition(", ")[0]]
        asked = (self.step.ask(self.within, {"place": p}, model=self.model) for p in places)
        around = reversed(await asyncio.gather(*asked))
        return any(map(values.mentions, (reply.text for reply in around), places))

    async def _read_back(self, given: dict[str, str]) -> bool:
        """Whether the draft's own sentence answers the question with this value."""
        value, sentence = given["value"], self.step.variables["passage"]
        if _restates(self.step.variables["query"], " ".join(sentence.rsplit(value, 1))):
            return True
        evidence = {"evidence": [Source(source="draft", text=sentence)]}
        read = await self.step.ask(self.read, given | evidence, model=self.model)
        within = values.kind(value) == "phrase" and values.mentions(value, read.text)
        return within or values.compare(value, read.text) == "agree"


def _restates(query: str, rest: str) -> bool:
    """Whether the sentence, less its value, is just the query again, in whatever language."""
    others = (rest[start:end] for start, end in values.fact_spans(rest) if start)
    return overlap(rest, query) >= _RESTATED and all(values.mentions(query, v) for v in others)


def _is_said_already(claim: Check, answer: str) -> bool:
    """Whether the answer is another value of the sentence, which the question was then about."""
    rest = blank(claim["claim"], [claim["at"]])
    others = (rest[start:end] for start, end in values.fact_spans(rest))
    news = (other for other in others if not values.mentions(claim["question"], other))
    return any(values.compare(answer.partition(", ")[0], other) == "agree" for other in news)


def _has_other_subject(claim: Check) -> bool:
    """Whether the question is about the text's topic, and the sentence about someone else."""
    sentence, asked = claim["claim"], names_in(claim["question"])
    if not asked or not names_in(sentence[: claim["at"][0]]) or has_pronoun(sentence):
        return False
    return all(compare_names(a, b) == "differ" for a in asked for b in names_in(sentence))


def _is_beside_the_point(source: Source, question: str, answer: str) -> bool:
    """Whether the answer comes from a sentence that shares nothing with the question but names.

    Asked for a year that the evidence lacks, a small reader gives any year that it holds.
    """
    sentences = [source["text"][start:end] for start, end in sentence_spans(source["text"])]
    holding = " ".join(sentence for sentence in sentences if values.mentions(sentence, answer))
    asked = " ".join(w for w in re.findall(r"\b[a-z]{4,}\b", question) if w not in ORDINARY)
    return bool(sentences[1:] and holding and asked) and not overlap(asked, holding)
