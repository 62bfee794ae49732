"""Ways to shorten a draft without verifying it, which a verifier has to beat."""

import math
from dataclasses import replace

from covegraph.evals.answers import Gold, claims_about
from covegraph.evals.report import DRAFT, Point, Question, Scoring
from covegraph.models.base import Model, Reply, Request, Token
from covegraph.text.sentences import sentence_spans


class TokenRecorder(Model):
    """Asks a model for token probabilities, and remembers them by the reply's text."""

    def __init__(self, model: Model) -> None:
        self.model, self.name = model, model.name
        self.tokens: dict[str, tuple[Token, ...]] = {}

    async def complete(self, request: Request) -> Reply:
        reply = await self.model.complete(replace(request, logprobs=True))
        self.tokens[reply.text.strip()] = reply.tokens
        return reply


def item_probabilities(items: list[str], tokens: tuple[Token, ...]) -> list[float] | None:
    """The probability with which the model wrote each item; None if one cannot be found."""
    text = "".join(token.text for token in tokens)
    owners = [index for index, token in enumerate(tokens) for _ in token.text]
    probabilities, end = [], 0
    for item in items:
        if (start := text.find(item, end)) < 0:
            return None
        end = start + len(item)
        probabilities.append(math.exp(sum(tokens[i].logprob for i in set(owners[start:end]))))
    return probabilities


def likeliest(probabilities: list[list[float]], count: int) -> list[list[int]]:
    """Each question's items among the `count` likeliest of all questions: one threshold."""
    ranked = sorted(
        (-probability, question, item)
        for question, items in enumerate(probabilities)
        for item, probability in enumerate(items)
    )
    kept: list[list[int]] = [[] for _ in probabilities]
    for _, question, item in ranked[:count]:
        kept[question].append(item)
    return [sorted(items) for items in kept]


def cut(draft: str, length: int) -> str:
    """The draft's first sentences, as near to a length as whole sentences come."""
    ends = [0, *(end for _, end in sentence_spans(draft))]
    return draft[: min(ends, key=lambda end: abs(end - length))]


def curve(scored: list[tuple[float, bool]]) -> list[Point]:
    """Precision against right items kept, as the threshold falls through (confidence, right)."""
    total = sum(right for _, right in scored)
    points: dict[float, Point] = {}
    found = 0
    for kept, (level, right) in enumerate(sorted(scored, reverse=True), 1):
        found += right
        if total:
            points[level] = Point(threshold=level, precision=found / kept, right_kept=found / total)
    return list(points.values())


def confidence_curve(graph: str, questions: list[Question], scoring: Scoring) -> list[Point]:
    """The curve of the draft's items, each as confident as its least confident claim."""
    scored = []
    for question in questions:
        gold, trace = Gold(question.gold, scoring), question.outcomes[graph].trace
        draft = question.outcomes[DRAFT].answer or ""
        claims = trace.result["claims"] if trace and trace.result and trace.draft == draft else []
        for item in gold.items(draft):
            levels = [claim["confidence"] or 0.0 for claim in claims_about(item, claims, draft)]
            scored.append((min(levels, default=0.0), item in gold))
    return curve(scored) if any(level for level, _ in scored) else []
