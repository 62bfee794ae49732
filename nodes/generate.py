from typing import Any

from pydantic import NonNegativeFloat, PositiveInt

from covegraph.errors import ModelError
from covegraph.extend import (
    Expression,
    Flow,
    Lineage,
    Node,
    Reply,
    Step,
    TemplateName,
    Unreadable,
    node_kind,
    parsers,
)

from .screening import REPLAN, REPLAN_GIVEN, screen


@node_kind("generate")
class Generate(Node):
    """Render a template, call the model and parse its reply."""

    template: TemplateName
    """A template of the pack."""
    parse: str | None = None
    """The parser for the reply. By default the one that the template sets, or `text`."""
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

    def check(self, flow: Flow) -> Lineage:
        flow.expression(self.sample, "sample")
        source = flow.template(self.template, parse=self.parse)
        parser = flow.parser(self.template, self.parse)
        if not (parser and parser.plans):
            return source
        if self.screen:
            flow.template(REPLAN, given=dict.fromkeys(REPLAN_GIVEN, source))
        flow.variable("start")
        claims = flow.derived(source, flow.variable("passage"), fields=parser.fields)
        return claims.plus({"question": Lineage()})

    async def run(self, step: Step) -> Any:
        parser = parsers()[self.parse or step.pack.template(self.template).parser or "text"]
        try:
            reply = await self._ask(step)
            try:
                value = parser.parse(reply, step.variables)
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
            return [{"claim": passage, "span": span, "note": str(error), **lost}]
        return await screen(step, value, self.model) if parser.plans and self.screen else value

    async def _ask(self, step: Step) -> Reply:
        reply = await step.ask(
            self.template,
            model=self.model,
            max_tokens=self.max_tokens,
            stop=None if self.stop is None else tuple(self.stop),
            temperature=self.temperature,
            sample=step.evaluate(self.sample),
        )
        if reply.finish == "length":
            step.problem(f"the reply to {self.template} was cut off. Raise its max_tokens.")
        return reply
