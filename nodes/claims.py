import asyncio
import re

from covegraph.errors import ModelError
from covegraph.extend import Flow, Lineage, Node, Reply, Step, TemplateName, node_kind
from covegraph.text.assertions import asserted_spans
from covegraph.text.clauses import clause_spans
from covegraph.text.questions import questions_in
from covegraph.text.subjects import has_pronoun, subject_of
from covegraph.text.values import kind
from covegraph.text.words import overlap

from .parse_plans import CLAIM, Check, item_checks, new_check
from .parse_replies import NOTHING
from .screening import REPLAN, REPLAN_GIVEN, screen

_SLOT = re.compile(r"\bX\b")


@node_kind("claims")
class Claims(Node):
    """Plan claims that name the `value` which their question withholds.

    Code finds the items or values, so none is skipped or made up, and the model words questions.
    """

    template: TemplateName = "claims.j2"
    """For a list, it is asked once for `question about X? | value`, or for a question that the
    items answer. For prose, it is asked for a question on each `value` of the sentence."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        passage = flow.variable("passage")
        for name in {"query", "start"} | {"before"} & set(flow.scope):
            flow.variable(name)
        given = dict.fromkeys(REPLAN_GIVEN, passage)
        source = flow.template(self.template, given=given)
        flow.template(REPLAN, given=given)
        return flow.derived(source, passage, fields=CLAIM).plus({"question": Lineage()})

    async def run(self, step: Step) -> list[Check]:
        plan = self._for_items if step.pack.unit == "items" else self._for_sentence
        return await screen(step, await plan(step), self.model)

    async def _for_items(self, step: Step) -> list[Check]:
        checks, query = item_checks(step.variables), step.variables["query"]
        reply = await self._ask(step, dict.fromkeys(REPLAN_GIVEN, ""))
        if isinstance(reply, str):
            return [check | {"note": reply} for check in checks]
        question, _, value = (part.strip() for part in reply.text.strip().partition("|"))
        value = value.partition("\n")[0]
        if not _SLOT.search(question) or _SLOT.search(query):
            question = next(iter(questions_in(question)), query)
        elif overlap(value, query) >= 0.5:
            return [
                check | {"question": check["item"].join(_SLOT.split(question)), "value": value}
                for check in checks
            ]
        else:
            question = query  # the test is not the one that the query sets
        answers = {"question": question, "item": None, "is_answer": True}
        return [check | answers | {"value": check["item"]} for check in checks]

    async def _for_sentence(self, step: Step) -> list[Check]:
        sentence = step.variables["passage"]
        values = asserted_spans(sentence, step.variables["query"])
        context = _context(sentence, step.variables["query"], step.variables.get("before", ""))
        given = [{"claim": sentence, "value": sentence[a:b], "context": context} for a, b in values]
        replies = await asyncio.gather(*(self._ask(step, one) for one in given))
        # A planner may wave through advice or opinion, but not a date that it has no question for.
        no_fact = [isinstance(r, Reply) and bool(NOTHING.fullmatch(r.text)) for r in replies]
        if all(no_fact) and not any(kind(one["value"]) == "date" for one in given):
            return []
        checks = []
        for one, value, clause, reply in zip(
            given, values, clause_spans(sentence, values), replies, strict=True
        ):
            start = clause[1] - len(sentence[slice(*clause)].lstrip(" ,;:\n"))
            check = new_check(step.variables, sentence, (start, clause[1])) | one | {"at": [*value]}
            if isinstance(reply, str):
                checks.append(check | {"note": reply})
            else:
                checks.append(check | {"question": next(iter(questions_in(reply.text)), None)})
        return checks

    async def _ask(self, step: Step, given: dict[str, str]) -> Reply | str:
        """The reply, or else why there is none."""
        try:
            reply = await step.ask(self.template, given, model=self.model)
        except ModelError as error:
            failure = str(error)
        else:
            if reply.finish != "length":
                return reply
            failure = f"The reply to {self.template} was cut off. Raise its max_tokens."
        step.problem(failure)
        return failure


def _context(sentence: str, query: str, before: str) -> str:
    """The earlier sentence, if a question could not name its subject without it."""
    named_by_query = overlap(subject_of(before) or "", query) > 0
    return "" if named_by_query or (query and not has_pronoun(sentence)) else before
