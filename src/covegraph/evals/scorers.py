"""The kinds of scoring behind one interface: an answer in, an outcome out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from covegraph.evals import controls
from covegraph.evals.answers import Gold, claims_about
from covegraph.evals.data import Example
from covegraph.evals.judge import Judge
from covegraph.evals.labels import score_labels
from covegraph.evals.report import Outcome, Scoring
from covegraph.evals.spans import score_spans
from covegraph.results import Result


class Scorer(ABC):
    headline: str
    notes: Sequence[str] = ()

    @abstractmethod
    async def score(
        self, example: Example, answer: str | None, draft: Outcome | None, result: Result | None
    ) -> Outcome:
        """`draft` is None for the draft itself, and `result` wherever no graph gave the answer."""

    async def cut(self, example: Example, draft: Outcome, like: Outcome) -> Outcome:
        """Scores the draft, cut to the length of another answer."""
        length = 0 if like.counts["abstained"] else len(like.answer or "")
        answer = controls.cut(draft.answer or "", length)
        outcome = await self.score(example, answer, draft, None)
        return outcome.model_copy(update={"answer": answer})


class GoldScorer(Scorer):
    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring
        self.headline = "f1" if scoring == "qa" else "precision"

    async def score(
        self, example: Example, answer: str | None, draft: Outcome | None, result: Result | None
    ) -> Outcome:
        gold = Gold(example.gold, self.scoring)
        drafted = gold.items(draft.answer if draft else answer)
        outcome = gold.score(gold.items(answer), drafted)
        if result:
            outcome.counts |= _single_questions(gold, result)
        return outcome

    async def cut(self, example: Example, draft: Outcome, like: Outcome) -> Outcome:
        return self.keep(example, draft, range(len(like.right) + len(like.wrong)))

    def keep(self, example: Example, draft: Outcome, positions: Sequence[int]) -> Outcome:
        """Scores some of the draft's items."""
        gold = Gold(example.gold, self.scoring)
        drafted = gold.items(draft.answer)
        items = [item for position, item in enumerate(drafted) if position in positions]
        return gold.score(items, drafted).model_copy(update={"answer": ", ".join(items)})


class FactScorer(Scorer):
    headline = "factscore"

    def __init__(self, judge: Judge) -> None:
        self.judge, self.notes = judge, [judge.note()]

    async def score(
        self, example: Example, answer: str | None, draft: Outcome | None, result: Result | None
    ) -> Outcome:
        return await self.judge.score(example, answer, draft, result)


class LabelScorer(Scorer):
    headline = "auc_pr"
    notes = ("AUC-PR is for finding what is false. The draft, unchecked, scores what chance does.",)

    async def score(
        self, example: Example, answer: str | None, draft: Outcome | None, result: Result | None
    ) -> Outcome:
        return score_labels(example, result)


class SpanScorer(Scorer):
    headline = "f1"
    notes = ("F1 is for flagging the answers that hold a wrong span. The draft flags none.",)

    async def score(
        self, example: Example, answer: str | None, draft: Outcome | None, result: Result | None
    ) -> Outcome:
        return score_spans(example.text or "", example.spans or (), result)


def _single_questions(gold: Gold, result: Result) -> dict[str, float]:
    """For the items that got a question of their own: is the list right, and is the verdict?"""
    draft, claims = result["draft"], result["claims"]
    asked = [
        (item in gold, all(claim["verdict"] == "consistent" for claim in about))
        for item in gold.items(draft)
        if (about := [c for c in claims_about(item, claims, draft) if c["answer"] and c["verdict"]])
    ]
    if not asked:
        return {}
    return {
        "asked": len(asked),
        "asked_right": sum(right for right, _ in asked),
        "asked_agrees": sum(right == confirmed for right, confirmed in asked),
    }
