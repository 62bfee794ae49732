"""The one way to ask a judge, whether it is a language model or a classifier."""

from covegraph.claims.record import Claim, ClaimStep, judgements, sureness
from covegraph.extend import (
    CallError,
    Flow,
    Lineage,
    Step,
    TemplateName,
    Unreadable,
    parsers,
)
from covegraph.models import Prompt, Request
from covegraph.results import Finding, Verdict
from covegraph.text.coverage import new_names
from covegraph.text.figures import lookalike, on_its_clock
from covegraph.text.words import overlap

YES = 0.75  # a classifier gives a lukewarm True to a statement of which only a part holds
NO = 0.5
_CERTAIN = 0.95  # what True needs if the source leaves out a name
_RESTATED = 0.5  # the share of a question's words in an answer that stands alone


class Judging(ClaimStep):
    """A kind that asks the judge."""

    judge: str = "judge"
    """`judge` is the run's own. Or `verifier`, `nli`, `nli:REPO` or a model's name."""
    judge_template: TemplateName = "judge.j2"
    """For a language model: reads `statement` and `source`. A classifier needs none."""

    def reads(self, flow: Flow, claims: Lineage) -> list[Lineage]:
        if self.judge == "judge":
            flow.needs("judge")
        given = dict.fromkeys(["statement", "source"], flow.derived(claims))
        return [flow.template(self.judge_template, "judge_template", given, parse="support")]

    async def weigh(self, step: Step, statement: str, source: str) -> Finding:
        """The chances that the source supports, and that it contradicts, the whole statement."""
        if step.model(self.judge).classifies:
            prompt = Prompt(statement, on_its_clock(statement, source))
            reply = await step.call(Request(prompt, max_tokens=0), self.judge)
        else:
            given = {"statement": statement, "source": source}
            reply = await step.ask(self.judge_template, given, model=self.judge, logprobs=True)
        try:
            chances = parsers()["support"].parse(reply, {})
        except Unreadable as error:
            raise CallError(f"The judge's reply is not {error}.", reply.call) from None
        word, support, conflict = reply.text.strip(), chances["support"], chances["conflict"]
        if support + conflict > NO and lookalike(statement, source):
            word, support, conflict = "The figures differ", 0.0, 1.0
        elif support < _CERTAIN and any(map(str.istitle, new_names(statement, source))):
            support = min(support, NO)
        return Finding(
            kind="judgement", text=word, support=support, conflict=conflict, calls=[reply.call]
        )


def stands_alone(finding: Finding) -> bool:
    question, text = finding.get("question"), finding["text"]
    return not question or (" " in text.strip() and overlap(question, text) >= _RESTATED)


def source_of(findings: list[Finding]) -> str:
    """Findings as one text. An answer that does not stand alone comes after its question."""
    said = (f["text"] if stands_alone(f) else f"{f['question']} {f['text']}" for f in findings)
    return "\n".join(dict.fromkeys(said)).strip()


def deciding(claim: Claim, verdict: Verdict) -> list[Finding]:
    """What the judgement that speaks most for the verdict had read. One passage beats several."""
    findings = claim["findings"]

    def strength(each: Finding) -> tuple[bool, float]:
        sides = {"consistent": each["support"], "inconsistent": each["conflict"]}
        side = sides.get(verdict, max(sides.values()))
        is_one_passage = [findings[at]["kind"] for at in each["read"]] == ["passage"]
        return is_one_passage and side > NO, side * sureness(findings, each)

    best = max(judgements(claim), key=strength, default=None)
    return [findings[at] for at in best["read"]] if best else []
