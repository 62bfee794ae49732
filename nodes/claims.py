import asyncio
import math
import re
from contextlib import suppress

from covegraph.errors import InputError, ModelError
from covegraph.extend import (
    Expression,
    Flow,
    Lineage,
    Node,
    Parser,
    Reply,
    Step,
    TemplateName,
    Unreadable,
    node_kind,
    parsers,
)
from covegraph.text import coverage
from covegraph.text.lists import item_spans, remark_spans
from covegraph.text.markup import reading
from covegraph.text.questions import is_no_answer
from covegraph.text.words import NEGATIONS, Span, mentions, overlap, stems, stretch_without, words

from .claim_record import CLAIM, Claim, failure, require
from .map import Record, records

SLOT = "___"  # stands for any item of a list
_GIVEN = ("sentence", "context")
_CLAUSE_WORDS = 3
_CONTEXT_CHARS = 300
# In doubt, check. "It states no fact" has to be this likely, and more so with a name or a figure.
_SURE_OF_NOTHING, _SURE_IF_NAMED = 0.65, 0.95
_REQUEST = "name list give tell me please some few several example kind type thing people animal"


@node_kind("claims")
class Claims(Node):
    """Turn the passage into statements that stand alone, each with an open question.

    A statement that strays from its sentence is discarded. If the others leave a word out, the
    whole sentence is a claim too. With no `template` and no `over`, it is the only one.
    """

    template: TemplateName | None = None
    """Restates a `sentence`, given its `context`. Its parser gives records as for `over`."""
    conditions: TemplateName | None = None
    """For a list or a short answer: restates the `query` as what must hold of an item, `___`."""
    over: Expression | None = None
    """Records of a `statement`, and any `question` and `value`, from a node of your own."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        passage = flow.variable("passage")
        for name in {"query", "start"} | {"before", "header"} & set(flow.scope):
            flow.variable(name)
        sources = [passage]
        if self.over:
            sources.append(flow.expression(self.over, "over"))
            require(flow, sources[-1], "over", "statement", "one that writes it")
        if self.template:
            sources.append(flow.template(self.template, given=dict.fromkeys(_GIVEN, passage)))
        if self.conditions and flow.pack.unit == "items":
            sources.append(flow.template(self.conditions, "conditions"))
        fields = [*CLAIM, "statement", "findings", "item", "context", "questions"]
        return flow.derived(*sources, fields=fields)

    async def run(self, step: Step) -> list[Claim]:
        passage = step.variables["passage"]
        if step.pack.unit != "items":
            said = reading(passage, step.variables.get("header", ""))
            return await self._of_sentence(step, (0, len(passage)), said)
        if not step.variables["query"]:
            raise InputError(
                f"Pack '{step.pack.name}' tests each item against the query. Give one, "
                "or choose the 'longform' pack."
            )
        remarks = (
            self._of_sentence(step, span, reading(item + passage[slice(*span)]))
            for span, item in remark_spans(passage)
        )
        groups = await asyncio.gather(self._of_items(step), *remarks)
        return sorted((claim for group in groups for claim in group), key=lambda c: c["span"])

    async def _of_sentence(self, step: Step, span: Span, said: str) -> list[Claim]:
        text, offset = step.variables["passage"][slice(*span)], step.variables["start"] + span[0]
        parts = step.variables["query"], step.variables.get("before", "")
        context = " ".join(" ".join(part.split())[:_CONTEXT_CHARS] for part in parts if part)
        base = Claim(claim=text, context=context, findings=[])
        stated = coverage.stated_words(text, said)
        wanted = {word.stem for word in stated}
        offered: list[Record] | None = None
        try:
            given = {"sentence": said, "context": context}
            offered = await self._offered(step, self.template, given) if stems(said) else []
            if offered == []:
                return []
            # A small model often stops after the first clause.
            [*kept, (last, _)] = _covering(offered or [], said, context, wanted)
            if kept and last.get("whole") and len(stems(last["value"] or "")) >= _CLAUSE_WORDS:
                given = {
                    "sentence": coverage.as_sentence(last["value"], said),
                    "context": kept[0][0]["statement"],
                }
                offered = [
                    *(offered or []),
                    *(await self._offered(step, self.template, given) or []),
                ]
        except ModelError as error:
            base["findings"] = [failure(step, error)]
        claims = _covering(offered or [], said, context, wanted)
        spans = coverage.tile(text, stated, [own for _, own in claims])
        return [
            base | claim | {"span": [offset + start, offset + end]}
            for (claim, _), (start, end) in zip(claims, spans, strict=True)
        ]

    async def _of_items(self, step: Step) -> list[Claim]:
        passage, query, offset = (step.variables[name] for name in ("passage", "query", "start"))
        base = Claim(context="", findings=[])
        try:
            offered = await self._offered(step, self.conditions, {}) or []
        except ModelError as error:
            offered, base["findings"] = [], [failure(step, error)]
        tests = [_claim(each) for each in offered if SLOT in each["statement"]]
        tests = [test for test in tests if not re.search(r"\d|[A-Z]", _added(test, query))]
        if not mentions(" ".join([_REQUEST, *(test["statement"] for test in tests)]), query):
            whole = Claim(statement=f"{query} {SLOT}", value=SLOT, question=query)
            tests = [*(test for test in tests if SLOT in (test["question"] or "")), whole]
        claims = []
        for start, end in item_spans(passage) or [(0, len(passage))]:
            item = passage[start:end]
            for test in tests:
                question = test["question"] or query
                claim = Claim(
                    claim=item,
                    item=item,
                    span=[offset + start, offset + end],
                    statement=test["statement"].replace(SLOT, item),
                    question=question.replace(SLOT, item),
                    value=test["value"] if SLOT in question else item,
                )
                claims.append(base | claim)
        return claims

    async def _offered(
        self, step: Step, template: str | None, given: Record
    ) -> list[Record] | None:
        """The statements on offer. There are none if it states no fact, and None if in doubt."""
        if self.over or not template:
            found = records(step, self.over) if self.over else []
            return [each for each in found if isinstance(each.get("statement"), str)] or None
        reply = await step.ask(template, given, model=self.model, logprobs=True)
        parser = parsers()[step.pack.template(template).parser or "text"]
        try:
            parsed = parser.parse(reply, step.variables)
        except Unreadable:
            if reply.finish == "length":
                step.problem(f"the reply to {template} was cut off. Raise its max_tokens.")
            return None
        if parsed == []:
            new = coverage.added_words(given.get("sentence", ""), "", given.get("context", ""))
            is_named = any(word[0].isdigit() or word.istitle() for word in new[1:])
            needed = _SURE_IF_NAMED if is_named else _SURE_OF_NOTHING
            is_refusal = is_no_answer(given.get("sentence", ""))
            return [] if is_refusal or _chance_of_nothing(reply, parser) >= needed else None
        listed = parsed if isinstance(parsed, list) else [parsed]
        found = [each if isinstance(each, dict) else {"statement": each} for each in listed]
        return [each for each in found if isinstance(each.get("statement"), str)] or None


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


def _added(test: Claim, query: str) -> str:
    return " ".join(
        coverage.added_words(test["statement"][1:], query, test["statement"].split()[0])
    )


def _covering(
    offered: list[Record], said: str, context: str, stated: set[str]
) -> list[tuple[Claim, set[str]]]:
    """Claims that together hold every stated word, each with the stems that it answers for."""
    claims = {each["statement"]: _claim(each) for each in offered}.values()
    asked = list(dict.fromkeys(claim["question"] for claim in claims if claim["question"]))
    kept = [c for c in claims if coverage.is_faithful(c["statement"], said, context)]
    kept = [c for c in kept if not stated or stated & set(stems(c["statement"]))]
    if not kept or stated - {stem for claim in kept for stem in stems(claim["statement"])}:
        # A word of its own may stand in for the one that is missing.
        kept = [c for c in kept if not coverage.added_words(c["statement"], said, context)]
        left = stated - {stem for claim in kept for stem in stems(claim["statement"])}
        if left & NEGATIONS:  # without it, a statement says the opposite
            kept, left = [], stated
        missing = [word for word in words(said) if word.stem in left]
        value = said[missing[0].start : missing[-1].end] if kept and missing else None
        whole = Claim(statement=said, whole=True, value=value, question=None, questions=asked)
        return [*((c, set(stems(c["statement"]))) for c in kept), (whole, left)]
    return [(claim, set(stems(claim["statement"]))) for claim in kept]


def _claim(offered: Record) -> Claim:
    """Its `value` is what the question withholds, whatever the model says that it is."""
    statement, question = offered["statement"].strip(), str(offered.get("question") or "")
    value = str(offered.get("value") or "")
    if not value or value not in statement or overlap(value, question) > 0.5:
        value = stretch_without(statement, question) if question else ""
    return Claim(statement=statement, question=question or None, value=value or None)
