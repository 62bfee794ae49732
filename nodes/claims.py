import asyncio
import re

from covegraph.errors import InputError, ModelError
from covegraph.extend import Flow, Lineage, Node, Reply, Step, TemplateName, node_kind
from covegraph.text.assertions import asserted_spans, listed_with
from covegraph.text.clauses import clause_spans
from covegraph.text.markup import without_emphasis
from covegraph.text.names import name_spans
from covegraph.text.questions import questions_in
from covegraph.text.subjects import has_pronoun, subject_of, topic_of
from covegraph.text.values import kind, mentions
from covegraph.text.words import Span, overlap

from .claim_record import CLAIM, Check, item_checks, new_check
from .one_word import chance_of
from .screening import REPLAN, REPLAN_GIVEN, screen

_NO_SENTENCE = dict.fromkeys(["value", "kind", "blanked", "context"], "")
_SLOT = re.compile(r"\bX\b")
_FROM_QUERY = 0.5  # the share of a list's test value that has to be in the query
_SUBJECTIVE = re.compile(
    r"\b(I|my|you|your|should|depends|subjective|opinion|prefer\w*|personal\w*|taste|good|better"
    r"|best|great|bad|worse|worst|fun|nice|lovely|beautiful|wonderful|enjoy\w*|worth|both)\b",
    re.IGNORECASE,
)


@node_kind("claims")
class Claims(Node):
    """Plan claims that name the `value` which their question withholds.

    Code finds the items or values, so none is skipped or made up, and the model words questions.
    """

    template: TemplateName = "claims.j2"
    """For a list, it is asked once for `question about X? | value`, or for a question that the
    items answer. For prose, it is asked for a question on each `value` of the sentence."""
    factual: TemplateName = "factual.j2"
    """Labels a sentence as `fact`, `instruction`, `opinion`, `code` or `chat`."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        passage = flow.variable("passage")
        for name in {"query", "start"} | {"before", "purpose"} & set(flow.scope):
            flow.variable(name)
        source = flow.template(self.template, given=dict.fromkeys(_NO_SENTENCE, passage))
        flow.template(self.factual, "factual")
        flow.template(REPLAN, given=dict.fromkeys(REPLAN_GIVEN, passage))
        return flow.derived(source, passage, fields=CLAIM).plus({"question": Lineage()})

    async def run(self, step: Step) -> list[Check]:
        if step.variables.get("purpose") == "fiction":
            return []
        plan = self._for_items if step.pack.unit == "items" else self._for_sentence
        return await screen(step, await plan(step), self.model)

    async def _for_items(self, step: Step) -> list[Check]:
        checks, query = item_checks(step.variables), step.variables["query"]
        if not query:
            raise InputError(
                f"Pack '{step.pack.name}' tests each item against the query. Give one, "
                "or choose the 'longform' pack."
            )
        reply = await self._ask(step, _NO_SENTENCE)
        if isinstance(reply, str):
            return [check | {"note": reply, "settled": True} for check in checks]
        test = without_emphasis(reply.text).strip()
        question, _, value = (part.strip() for part in test.partition("|"))
        value = value.partition("\n")[0]
        has_slot = bool(_SLOT.search(question)) and not _SLOT.search(query)
        is_test = has_slot and overlap(value, query) >= _FROM_QUERY
        around = _SLOT.split(question.rpartition("\n")[2])  # less any opening remark
        for_items = query if has_slot else next(iter(questions_in(question)), query)

        def planned(check: Check) -> Check:
            item = check["item"]
            # "Where does the Oman wolf live?" would give its own answer away.
            if is_test and not mentions(item, value):
                loose = kind(value) == "phrase"
                return check | {"question": item.join(around), "value": value, "loose": loose}
            as_answer = {"value": item, "item": None, "is_answer": True, "listed": has_slot}
            return check | as_answer | {"question": for_items}

        # "The best novels by Dickens" still have to be his.
        is_free_choice = not is_test and not any(start for start, _ in name_spans(query))
        if is_free_choice and step.variables.get("purpose") == "opinion":
            return []
        return list(map(planned, checks))

    async def _for_sentence(self, step: Step) -> list[Check]:
        sentence, query = step.variables["passage"], step.variables["query"]
        spans = asserted_spans(sentence, query)
        if step.variables.get("purpose") == "opinion":  # its names and figures are still facts
            spans = [span for span in spans if kind(sentence[slice(*span)]) != "phrase"]
        if not spans or not await self._states_facts(step, [sentence[a:b] for a, b in spans]):
            return []
        context = _context(sentence, query, step.variables.get("before", ""))
        # The items of "A, B and C" share one question.
        lists = listed_with(sentence, spans)
        asked = {span: _given(sentence, span, context) for span in lists}
        replies = await asyncio.gather(*(self._ask(step, given) for given in asked.values()))
        reply_for = dict(zip(asked, replies, strict=True))
        checks = []
        for span, whole, (start, end) in zip(
            spans, lists, clause_spans(sentence, spans), strict=True
        ):
            start = end - len(sentence[start:end].lstrip(" ,;:\n"))
            check = new_check(step.variables, sentence, (start, end)) | {
                "value": sentence[slice(*span)],
                "at": list(span),
                "loose": True,
                "listed": whole != span,
                "context": context,
            }
            if isinstance(reply := reply_for[whole], str):
                checks.append(check | {"note": reply, "settled": True})
            else:
                checks.append(check | {"question": _question(reply, sentence, span)})
        return checks

    async def _states_facts(self, step: Step, values: list[str]) -> bool:
        """Only the model's word lets a sentence through unchecked, and never one with a date."""
        if any(kind(value) == "date" for value in values):
            return True
        # Models call a falsehood an opinion, so that label needs the wording of one.
        is_opinion = _SUBJECTIVE.search(step.variables["passage"]) and len(values) == 1
        no_fact = ["instruction", "code", "chat", *["opinion"] * bool(is_opinion)]
        try:
            return await chance_of(step, self.factual, no_fact, self.model) <= 0.5
        except ModelError:
            return True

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


def _question(reply: Reply, sentence: str, span: Span) -> str | None:
    """A small planner often asks when a thing happened, though the blank is where."""
    question = next(iter(questions_in(reply.text)), None)
    is_place = kind(sentence[slice(*span)]) == "name" and sentence[: span[0]].endswith(" in ")
    return re.sub(r"^When\b", "Where", question) if question and is_place else question


def _given(sentence: str, span: Span, context: str) -> dict[str, str]:
    start, end = span
    value, blanked = sentence[start:end], f"{sentence[:start]}___{sentence[end:]}"
    return {"value": value, "kind": kind(value), "blanked": blanked, "context": context}


def _context(sentence: str, query: str, before: str) -> str:
    """The query's topic, and the earlier sentence if a question needs it to name its subject."""
    named_by_query = overlap(subject_of(before) or "", query) > 0
    needs_before = not named_by_query and (not query or has_pronoun(sentence))
    return ". ".join(filter(None, [topic_of(query), before if needs_before else ""]))
