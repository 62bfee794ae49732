import asyncio

from pydantic import PositiveFloat, PositiveInt

from covegraph.claims.judging import source_of
from covegraph.claims.record import Claim, ClaimStep, failure, fields, gained, questions_of
from covegraph.claims.screening import check_screening, screen
from covegraph.errors import ModelError, suggest
from covegraph.extend import Expression, Flow, Lineage, Step, ask_tool, node_kind, tools
from covegraph.results import Finding, Source
from covegraph.text.echoes import echoes, without
from covegraph.text.matching import covering
from covegraph.text.questions import is_closed, options_of
from covegraph.text.words import overlap, stems

_BARE_WORDS = 8  # a result up to this long, such as "391", may need its question


@node_kind("tool")
class Tool(ClaimStep):
    """Send each claim's question to a tool. The question is screened, and is all that is sent.

    The claim gains what the tool returns as findings.
    """

    tool: str
    """The name that a tool or function was registered under, with `evidence_tool`."""
    where: Expression = "true"
    """Which claims to ask about. Reads a claim's fields as variables."""
    words: PositiveInt = 150
    """How much of the result a claim gets at most. The best passage is given whatever its size."""
    timeout: PositiveFloat = 60
    """The seconds that one call may take."""
    model: str | None = None
    """Plans a faulty question again: `drafter`, `verifier`, or a name such as `tgi:URL`."""

    adds = ("evidence",)

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        if self.tool not in tools():
            remedy = "Register it in Python with evidence_tool, and name that file with --plugin."
            close = suggest(self.tool, tools())
            flow.problem("tool", f"unknown tool '{self.tool}'. {remedy} {close}".strip())
        check_screening(flow, claims)
        flow.expression(self.where, "where", given=flow.fields_of(claims))
        return []

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        chosen = [n for n, claim in enumerate(claims) if step.evaluate(self.where, **fields(claim))]
        screened = await screen(step, [claims[n] for n in chosen], self.model)
        questions = list(dict.fromkeys(q for claim in screened for q in questions_of(claim)))
        results = await asyncio.gather(*(self._found(step, question) for question in questions))
        by_question = dict(zip(questions, results, strict=True))
        for n, claim in zip(chosen, screened, strict=True):
            found = [each for question in questions_of(claim) for each in by_question[question]]
            claims[n] = self._informed(claim, found) if questions_of(claim) else claim
        return claims

    async def _found(self, step: Step, question: str) -> list[Finding]:
        try:
            sources = await ask_tool(step, self.tool, question, self.timeout)
        except ModelError as error:
            return [failure(step, error) | {"question": question}]
        return await asyncio.to_thread(_passages, sources, question)

    def _informed(self, claim: Claim, found: list[Finding]) -> Claim:
        passages = [each for each in found if each["kind"] == "passage"]
        passages.sort(key=lambda each: -overlap(claim["statement"], each["text"]))
        texts = [each["text"] for each in passages]
        best = [passages[at] for at in covering(claim["statement"], texts, self.words)]
        evidence = [Source(source=each["source"], text=each["text"]) for each in best]
        claim = gained(claim, *best, *(each for each in found if each["kind"] == "failure"))
        return claim | {"evidence": [*(claim.get("evidence") or []), *evidence]}


def _passages(sources: list[Source], question: str) -> list[Finding]:
    from covegraph.evidence import chunks  # here, to keep `cove lint` quick

    found = []
    documents = chunks(sources)
    # A choice, or a question for yes or no, holds the very words of the claim.
    is_open = not (is_closed(question) or options_of(question))
    for document in documents:
        text = without(document.page_content, echoes(document.page_content, question))
        if not stems(text):
            continue
        if is_open and len(documents) == 1 and len(stems(text)) <= _BARE_WORDS:
            text = source_of([Finding(kind="answer", question=question, text=text)])
        found.append(Finding(kind="passage", source=document.metadata["source"], text=text))
    return found
