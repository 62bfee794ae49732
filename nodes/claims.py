import asyncio

from covegraph.claims.covering import about, covering_query, covering_sentence
from covegraph.claims.passages import CONTEXT_CHARS
from covegraph.claims.passing import require
from covegraph.claims.record import CLAIM, Claim, failure
from covegraph.claims.restating import offered, restate
from covegraph.errors import InputError, ModelError
from covegraph.extend import Expression, Flow, Lineage, Node, Step, TemplateName, node_kind
from covegraph.text.coverage import repeats
from covegraph.text.lists import item_spans, remark_spans
from covegraph.text.markup import reading
from covegraph.text.questions import YES_OR_NO
from covegraph.text.topics import standing_alone
from covegraph.text.words import Span, stems

_LONG = 10  # content words


@node_kind("claims")
class Claims(Node):
    """Turn the passage into statements that stand alone, each with an open question.

    A statement that strays from its sentence is discarded. If the others leave a word out, the
    whole sentence is a claim too. With no `template` and no `over`, it is the only one.
    """

    template: TemplateName | None = None
    """Restates a `sentence`, given its `context`. Its parser gives records as for `over`."""
    long_template: TemplateName | None = None
    """The same for a long sentence, which a small model splits only after examples like it."""
    conditions: TemplateName | None = None
    """For a list or a short answer: restates the `query` as what must hold of an item, `___`."""
    sparing: bool = False
    """Ask the model only about what cannot be judged as it stands: a list, or a bare "No"."""
    over: Expression | None = None
    """Records of a `statement`, and any `question` and `value`, from a node of your own."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        passage = flow.variable("passage")
        for name in {"query", "start"} | {"before", "header", "lead"} & set(flow.scope):
            flow.variable(name)
        sources = [passage]
        if self.over:
            sources.append(flow.expression(self.over, "over"))
            require(flow, sources[-1], "over", "statement", "one that writes it")
        for key in "template", "long_template":
            if self.template and (name := getattr(self, key)):
                sources.append(flow.template(name, key, {"sentence": passage, "context": passage}))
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
        parts = step.variables["query"], (before := step.variables.get("before", "") or "")
        context = " ".join(" ".join(part.split())[:CONTEXT_CHARS] for part in parts if part)
        base = Claim(claim=text, context=context, findings=[])
        claims = covering_sentence([], text, said, context)
        template = self._template_for(said)
        if not (template or self.over):
            claims[0]["statement"] = self._with_topic(step, said)
        try:
            found = await self._offered(step, template, said, context) if stems(said) else None
            if found is None:
                return []
            found = [claim for claim in found if not repeats(claim["statement"], said, before)]
            claims = covering_sentence(found, text, said, context) if found else claims
        except ModelError as error:
            base["findings"] = [failure(step, error)]
        return [base | claim | {"span": [offset + at for at in claim["span"]]} for claim in claims]

    def _template_for(self, said: str) -> str | None:
        size, reply = len(stems(said)), YES_OR_NO.match(said)
        if not self.template or (self.sparing and not (reply and reply[2] and size == 1)):
            return None
        return (size >= _LONG and self.long_template) or self.template

    def _with_topic(self, step: Step, said: str) -> str:
        query, before, lead = (step.variables.get(key, "") for key in ("query", "before", "lead"))
        return standing_alone(said, query, before, lead)

    async def _of_items(self, step: Step) -> list[Claim]:
        passage, query, offset = (step.variables[name] for name in ("passage", "query", "start"))
        base, conditions = Claim(context="", findings=[]), None
        try:
            conditions = await self._offered(step, self.conditions)
        except ModelError as error:
            base["findings"] = [failure(step, error)]
        tests = covering_query(conditions or [], query)
        return [
            base | about(passage[start:end], test, query) | {"span": [offset + start, offset + end]}
            for start, end in item_spans(passage) or [(0, len(passage))]
            for test in tests
        ]

    async def _offered(self, step: Step, template: str | None, *given: str) -> list[Claim] | None:
        if self.over or not template:
            return offered(step.evaluate(self.over) if self.over else [])
        return await restate(step, template, self.model, *given)
