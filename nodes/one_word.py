"""Questions that the model answers with one token."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from covegraph.extend import Step
from covegraph.text.words import fold


async def chances(
    step: Step, template: str, given: Mapping[str, Any], model: str | None
) -> dict[str, float]:
    """The probability of each first word. Without logprobs, the word given has it all."""
    reply = await step.ask(template, given, model=model, logprobs=True)
    first = next((token.top for token in reply.tokens if fold(token.text)), {})
    words: dict[str, float] = defaultdict(float)
    for text, logprob in (first or {reply.text: 0.0}).items():
        words[fold(text).partition(" ")[0]] += math.exp(logprob)
    return words


async def chance_of_yes(
    step: Step, template: str, given: Mapping[str, Any], model: str | None
) -> float:
    """Anything but yes or no is an even chance, which never decides a verdict."""
    words = await chances(step, template, given, model)
    return words["yes"] / either if (either := words["yes"] + words["no"]) else 0.5
