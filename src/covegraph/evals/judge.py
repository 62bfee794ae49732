"""The judge behind FActScore: the `factscore` graph, on a language model or an NLI model."""

from typing import Any

from covegraph.evals.answers import abstains
from covegraph.evals.data import Example
from covegraph.evals.facts import score_facts
from covegraph.evals.report import Outcome
from covegraph.evals.runner import Runner
from covegraph.models import Model, connect_judge
from covegraph.results import Result
from covegraph.runs.recorder import record
from covegraph.runtime.compiler import load


class Judge:
    def __init__(self, runner: Runner, judge: Any = None) -> None:
        verifier: Model = runner.verifier or runner.model
        self.model = connect_judge(judge, verifier)
        splitter = verifier if self.model.classifies else self.model
        self.graph = load("factscore", model=splitter, judge=self.model)

    def note(self) -> str:
        return f"Judge: {self.model.name}. Compare FActScores only under one judge."

    async def score(
        self,
        example: Example,
        answer: str | None,
        draft: Outcome | None = None,
        result: Result | None = None,
    ) -> Outcome:
        if abstains(answer):
            return score_facts([], [], draft)
        evidence = [{"source": "reference", "text": example.reference}]
        trace = await record(
            self.graph, {"query": example.query, "draft": answer, "evidence": evidence}
        )
        claims = trace.result["claims"] if trace.result else []
        facts = {claim["text"]: claim["verdict"] for claim in claims}  # repeating one earns nothing
        outcome = score_facts(
            [fact for fact, verdict in facts.items() if verdict == "consistent"],
            [fact for fact, verdict in facts.items() if verdict != "consistent"],
            draft,
            [c["correction"] for c in result["claims"] if c["correction"]] if result else [],
        )
        outcome.error = trace.error and f"The judge failed: {trace.error}"
        outcome.counts |= {"failed": bool(trace.error), "incomplete": bool(trace.problems)}
        return outcome
