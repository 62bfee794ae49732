"""The judge behind FActScore: the `factscore` graph, on a language model or an NLI model."""

from collections.abc import Mapping
from typing import Any

from covegraph.evals.answers import abstains
from covegraph.evals.data import Example
from covegraph.evals.facts import score_facts
from covegraph.evals.nli import Entailment
from covegraph.evals.report import Outcome
from covegraph.evals.runner import Runner
from covegraph.models import Model, connect
from covegraph.results import Result
from covegraph.runs.recorder import record
from covegraph.spec.compiler import load

# By the judge's name. docs/evals.md has the command that measures it.
AGREEMENT = {
    "nli:MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": (
        "84% on 244 whole WikiBio sentences, 82% of them inaccurate. It is strict: it rejected "
        "all the inaccurate ones, and accepted only 13% of the accurate ones. Fact by fact it "
        "agreed on 88% of 33 sentences, by rejecting them all"
    )
}


def connect_judge(judge: Any) -> Model:
    """`nli`, `nli:REPO`, or anything that `connect` takes."""
    if isinstance(judge, str) and judge.partition(":")[0] == "nli":
        return Entailment(judge.partition(":")[2])
    return connect(judge, role="judge")


class Judge:
    def __init__(self, runner: Runner, judge: Any = None) -> None:
        fallback: Model = runner.verifier or runner.model
        chosen = None if judge is None else connect_judge(judge)
        self.model = runner.cached(chosen) if chosen else fallback
        # An NLI model cannot write, so it cannot split sentences into facts.
        self.splitter = fallback if isinstance(chosen, Entailment) else self.model
        self.graph = self.load({})

    def load(self, settings: Mapping[str, Any]) -> Any:
        return load("factscore", model=self.splitter, verifier=self.model, settings=settings)

    def note(self) -> str:
        agreement = AGREEMENT.get(self.model.name, "not measured")
        return f"Judge: {self.model.name}. Agreement with human labels: {agreement}."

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
