from typing import Any, Literal

from covegraph.claims.record import CLAIM, item_checks
from covegraph.errors import InputError
from covegraph.extend import Flow, Lineage, Node, Step, node_kind

from .generate import Generate


@node_kind("plan")
class Plan(Node):
    """Plan verification questions for the passage, by one of the paper's three strategies."""

    strategy: Literal["open", "yes_no", "rule"] = "open"
    """`open` uses plan.j2, and `yes_no` plan_yes_no.j2. `rule` words a question for each item of
    a list with rule.j2, and calls no model. The last two state the fact by design."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def _generate(self) -> Generate:
        template = "plan.j2" if self.strategy == "open" else "plan_yes_no.j2"
        screen = self.strategy == "open"
        return Generate(kind="generate", template=template, model=self.model, screen=screen)

    def check(self, flow: Flow) -> Lineage:
        if self.strategy != "rule":
            return self._generate().check(flow)
        wording = flow.template("rule.j2", "strategy", given={"item": Lineage()})
        flow.variable("start")
        return flow.derived(flow.variable("passage"), fields=CLAIM).plus({"question": wording})

    async def run(self, step: Step) -> Any:
        if self.strategy != "rule":
            return await self._generate().run(step)
        if step.pack.unit != "items":
            raise InputError(
                f"The 'rule' strategy is for lists, and pack '{step.pack.name}' is for prose. "
                "Choose the 'list' or 'qa' pack, or another strategy."
            )
        rule = step.pack.template("rule.j2")
        return [
            check | {"question": rule.render(step.variables | check)[0]}
            for check in item_checks(step.variables)
        ]
