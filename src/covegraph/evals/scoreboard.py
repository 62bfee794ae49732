"""Scores the draft, each graph and each control on every question."""

from collections.abc import Awaitable, Callable, Iterable

from covegraph.evals import controls as control
from covegraph.evals.answers import Gold
from covegraph.evals.data import Example
from covegraph.evals.metrics import measure
from covegraph.evals.report import DRAFT, Outcome, Point, Question
from covegraph.evals.runner import Draft, Run, Runner, Variant
from covegraph.evals.scorers import FactScorer, GoldScorer, Scorer
from covegraph.runs.recorder import record
from covegraph.runtime.compiler import load


class Scoreboard:
    """Questions by graphs, filled in one column at a time."""

    def __init__(self, runner: Runner, scorer: Scorer, examples: list[Example]) -> None:
        self.runner, self.scorer, self.examples = runner, scorer, examples
        self.questions = [
            Question(id=e.id, query=e.query, gold=list(e.gold), rarity=e.rarity, outcomes={})
            for e in examples
        ]
        self.names: list[str] = []
        self.notes: list[str] = []
        self.curves: dict[str, list[Point]] = {}

    def add(self, name: str, outcomes: Iterable[tuple[int, Outcome]]) -> None:
        self.names.append(name)
        for row, outcome in outcomes:
            self.questions[row].outcomes[name] = outcome

    async def add_drafts(self, drafts: list[Draft]) -> None:
        async def score(row: int) -> Outcome:
            draft = drafts[row]
            outcome = await self.scorer.score(self.examples[row], draft.text, None, None)
            outcome = _finish(outcome, draft.text, Run(None, draft))
            return outcome.model_copy(update={"trace": draft.trace})

        await self._fill(DRAFT, score)

    async def add_runs(self, variant: Variant, runs: list[Run]) -> None:
        async def score(row: int) -> Outcome:
            trace, draft = runs[row].trace, self._draft(row)
            result = trace.result if trace else None
            answer = result["answer"] if result else None
            outcome = await self.scorer.score(self.examples[row], answer, draft, result)
            return _finish(outcome, answer, runs[row])

        await self._fill(variant.name, score)

    async def add_controls(self, graphs: list[str]) -> None:
        for graph in graphs:

            async def cut(row: int, graph: str = graph) -> Outcome:
                outcomes = self.questions[row].outcomes
                return await self.scorer.cut(self.examples[row], outcomes[DRAFT], outcomes[graph])

            await self._fill(f"draft cut like {graph}", cut)
        if graphs and isinstance(self.scorer, GoldScorer):
            for graph in graphs:
                self._add_first(graph, self.scorer)
            await self._add_likeliest(graphs, self.scorer)

    def _add_first(self, graph: str, scorer: GoldScorer) -> None:
        """One cut for all drafts. A cut for each question borrows the graph's own judgement."""
        drafts = map(self._draft, range(len(self.questions)))
        ranks = [[-float(at) for at in range(len(d.right) + len(d.wrong))] for d in drafts]
        self._add_best(f"draft's first, like {graph}", graph, dict(enumerate(ranks)), scorer)

    def _add_best(
        self, name: str, graph: str, scores: dict[int, list[float]], scorer: GoldScorer
    ) -> None:
        """The drafts' best-scoring items, as many in all as the graph gives on those rows."""
        rivals = [self.questions[row].outcomes[graph] for row in scores]
        count = sum(len(outcome.right) + len(outcome.wrong) for outcome in rivals)
        kept = zip(scores, control.likeliest(list(scores.values()), count), strict=True)
        self.add(name, ((r, scorer.keep(self.examples[r], self._draft(r), k)) for r, k in kept))

    async def _add_likeliest(self, graphs: list[str], scorer: GoldScorer) -> None:
        """The drafts' likeliest items, as many in all as each graph gives."""
        recorder = control.TokenRecorder(self.runner.model)
        baseline = load("baseline", task=self.runner.task, model=recorder)
        await self.runner.each(
            "token probabilities", self.examples, lambda e: record(baseline, {"query": e.query})
        )
        known: dict[int, list[float]] = {}
        scored: list[tuple[float, bool]] = []
        for row, question in enumerate(self.questions):
            gold, draft = Gold(question.gold, scorer.scoring), question.outcomes[DRAFT].answer or ""
            tokens, items = recorder.tokens.get(draft), gold.items(draft)
            if tokens and (chances := control.item_probabilities(items, tokens)) is not None:
                known[row] = chances
                scored += zip(chances, (item in gold for item in items), strict=True)
        if not known:
            self.notes.append(
                "The token-probability control is unavailable: the server gives no logprobs, "
                "or the model does not write these drafts again word for word."
            )
            return
        for graph in graphs:
            name = f"draft's likeliest, like {graph}"
            self._add_best(name, graph, known, scorer)
            self.curves[name] = control.curve(scored)
            if len(known) < len(self.questions):
                rivals = [self.questions[row].outcomes[graph] for row in known]
                score = measure(rivals)[scorer.headline] or 0
                self.notes.append(
                    f"'{name}' covers the {len(known)} of {len(self.questions)} drafts that the "
                    f"model wrote again word for word. On those, {graph} has {scorer.headline} "
                    f"{score:.2f}."
                )

    async def _fill(self, name: str, score: Callable[[int], Awaitable[Outcome]]) -> None:
        rows = range(len(self.examples))
        if isinstance(self.scorer, FactScorer):
            self.add(name, enumerate(await self.runner.each(f"judging {name}", rows, score)))
        else:
            self.add(name, [(row, await score(row)) for row in rows])

    def _draft(self, row: int) -> Outcome:
        return self.questions[row].outcomes[DRAFT]


def _finish(outcome: Outcome, answer: str | None, run: Run) -> Outcome:
    """A failed question stays in, as an empty answer."""
    counts = {name: max(n, outcome.counts.get(name, 0)) for name, n in run.counts().items()}
    outcome.counts |= counts
    outcome.answer, outcome.trace, outcome.error = answer, run.trace, run.error or outcome.error
    return outcome
