import re
from typing import Any

from pydantic import Field, NonNegativeFloat, PositiveInt

from covegraph.claims.screening import check_screening, screen_plan
from covegraph.errors import ModelError
from covegraph.extend import (
    CallReply,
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
from covegraph.results import made_by


@node_kind("generate")
class Generate(Node):
    """Render a template, call the model and parse its reply."""

    template: TemplateName
    """A template of the pack."""
    parse: str | None = None
    """The parser for the reply. By default the one that the template sets, or `text`."""
    pattern: re.Pattern[str] | None = None
    """For `parse: regex`. Its named groups are the fields of the records."""
    fields: list[str] = Field(default=[])
    """For `parse: json`: the keys of the records, for later nodes to read."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""
    max_tokens: PositiveInt | None = None
    """Overrides the template's token limit."""
    stop: list[str] | None = None
    """Overrides the template's stop text."""
    temperature: NonNegativeFloat = 0
    """0 is greedy."""
    sample: Expression = "0"
    """A number that tells repeated samples of the same prompt apart."""
    screen: bool = True
    """Whether a plan's questions must withhold the facts that they test."""

    @property
    def _options(self) -> dict[str, str]:
        return {"pattern": self.pattern.pattern} if self.pattern else {}

    def check(self, flow: Flow) -> Lineage:
        flow.expression(self.sample, "sample")
        parser = flow.parser(self.template, self.parse)
        if parser and ("pattern" in parser.reads) != bool(self.pattern):
            flow.problem("pattern", "'pattern' and 'parse: regex' go together. Give both.")
            return Lineage(broken=True)
        source = flow.template(self.template, parse=self.parse, options=self._options)
        if not (parser and parser.plans):
            named = [*self.fields, *(self.pattern.groupindex if self.pattern else ())]
            return source.plus(dict.fromkeys(named, flow.derived(source)))
        if self.screen:
            check_screening(flow, source)
        flow.variable("start")
        claims = flow.derived(source, flow.variable("passage"), fields=parser.fields)
        return claims.plus({"question": Lineage()})

    async def run(self, step: Step) -> Any:
        parser = parsers()[self.parse or step.pack.template(self.template).parser or "text"]
        try:
            reply = await self._ask(step, is_prose=parser is parsers()["text"])
            try:
                value = parser.parse(reply, step.variables | self._options)
            except Unreadable as error:
                raise ModelError(f"The model's reply to {self.template} is not {error}.") from None
        except ModelError as error:
            if not parser.plans:
                raise
            # No plan must not look like a plan with nothing to check.
            step.problem(str(error))
            passage, start = step.variables["passage"], step.variables["start"]
            span = [start, start + len(passage)]
            lost = dict.fromkeys(["value", "question", "answer"])
            claim = {"claim": passage, "span": span, "note": str(error), "reason": "failed", **lost}
            return [made_by(claim, ["claim"], sorted(step.calls))]
        if parser.plans:
            value = [made_by(c, {"claim", "answer"} & c.keys(), [reply.call]) for c in value]
        if parser.plans and self.screen:
            return await screen_plan(step, value, self.model)
        return value

    async def _ask(self, step: Step, is_prose: bool) -> CallReply:
        hear = step.on_draft if is_prose else None
        reply = await step.ask(
            self.template,
            model=self.model,
            max_tokens=self.max_tokens,
            stop=None if self.stop is None else tuple(self.stop),
            temperature=self.temperature,
            sample=step.evaluate(self.sample),
            on_text=hear and (lambda text: hear(text.lstrip())),
        )
        if reply.finish == "length":
            step.problem(f"the reply to {self.template} was cut off. Raise its max_tokens.")
        return reply
