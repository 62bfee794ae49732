import asyncio
import math
import re

from covegraph.errors import InputError, ModelError
from covegraph.extend import (
    Expression,
    Flow,
    Lineage,
    Node,
    Step,
    TemplateName,
    Unreadable,
    node_kind,
    parsers,
)
from covegraph.text import coverage
from covegraph.text.lists import item_spans, remark_spans
from covegraph.text.markup import reading
from covegraph.text.words import Span, mentions, stems, vocabulary, words

from .claim_record import CLAIM, Claim, failure, require
from .map import Record, records

SLOT = "___"  # stands for any item of a list
_GIVEN = ("sentence", "context")
_CONTEXT_CHARS = 300
_SURE_OF_NOTHING = 0.7  # the probability that "this states no fact" needs. In doubt, it is checked
_REQUEST = " ".join(vocabulary("name list give tell me please some few several example kind type"))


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
        try:
            given = {"sentence": said, "context": context}
            offered = await self._offered(step, self.template, given) if stems(said) else []
        except ModelError as error:
            offered, base["findings"] = None, [failure(step, error)]
        if offered == []:
            return []
        stated = coverage.stated_words(text, said)
        claims = _covering(offered or [], said, context, {word.stem for word in stated})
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
            return None
        if parsed == []:
            first = next((token for token in reply.tokens if token.text.strip()), None)
            return [] if not first or math.exp(first.logprob) >= _SURE_OF_NOTHING else None
        listed = parsed if isinstance(parsed, list) else [parsed]
        found = [each if isinstance(each, dict) else {"statement": each} for each in listed]
        return [each for each in found if isinstance(each.get("statement"), str)] or None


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
        missing = [word for word in words(said) if word.stem in left]
        value = said[missing[0].start : missing[-1].end] if kept and missing else None
        whole = Claim(statement=said, whole=True, value=value, question=None, questions=asked)
        return [*((c, set(stems(c["statement"]))) for c in kept), (whole, left)]
    return [(claim, set(stems(claim["statement"]))) for claim in kept]


def _claim(offered: Record) -> Claim:
    """Its `value` is what the question withholds, whatever the model says that it is."""
    statement, question = offered["statement"].strip(), str(offered.get("question") or "")
    value = str(offered.get("value") or "")
    if not value or value not in statement or mentions(question, value):
        hidden = [word for word in words(statement) if word.stem not in stems(question)]
        value = statement[hidden[0].start : hidden[-1].end] if hidden and question else ""
    return Claim(statement=statement, question=question or None, value=value or None)
