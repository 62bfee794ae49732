"""Questions that the model answers with one token."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from covegraph.extend import Step
from covegraph.text.names import ORDINARY
from covegraph.text.words import fold

CLEAR_YES = 0.8  # a small model says "yes" to short answers that only look alike
_ROOM_FOR_MARKUP = 8  # tokens
_LEAST_CHANCE = 0.1  # that the reply is yes or no at all


async def _chances(
    step: Step, template: str, given: Mapping[str, Any], model: str | None
) -> dict[str, float]:
    """The probability of each first word. Without logprobs, the word given has it all."""
    reply = await step.ask(template, given, model=model, logprobs=True)
    if reply.chat and reply.finish == "length" and not fold(reply.text):  # the ** of **Yes**
        reply = await step.ask(
            template, given, model=model, logprobs=True, max_tokens=_ROOM_FOR_MARKUP
        )
    first = next((token.top for token in reply.tokens if fold(token.text)), {})
    words: dict[str, float] = defaultdict(float)
    for text, logprob in (first or {reply.text: 0.0}).items():
        words[fold(text).partition(" ")[0]] += math.exp(logprob)
    return words


async def chance_of(step: Step, template: str, labels: list[str], model: str | None) -> float:
    """The probability that the reply is one of the labels."""
    words = await _chances(step, template, {}, model)
    # A label may be more than one token, but "In ..." does not begin "instruction".
    starts = (word for word in words if len(word) > 1 and word not in ORDINARY)
    return sum(words[start] for start in starts if any(each.startswith(start) for each in labels))


async def chance_of_yes(
    step: Step, template: str, given: Mapping[str, Any], model: str | None, unreadable: float = 0.5
) -> float:
    """Anything but yes or no gives `unreadable`. An even chance never decides a verdict."""
    words = await _chances(step, template, given, model)
    either = words["yes"] + words["no"]
    return words["yes"] / either if either >= _LEAST_CHANCE else unreadable
