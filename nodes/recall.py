import asyncio
import math
import re
from typing import Any

from pydantic import PositiveInt

from covegraph.errors import ModelError
from covegraph.extend import Expression, Node, Reply, Step, TemplateName, node_kind
from covegraph.results import Source
from covegraph.text.markup import without_emphasis
from covegraph.text.values import mentions
from covegraph.text.words import SMALL_WORDS, fold, overlap

# The answer's `text` and `citations`, and whether it `rambles`. With token probabilities it has
# `parts` and `openings`, and without them `samples`.
Recalled = dict[str, Any]

_NO_ANSWER = re.compile(
    r"\W*(unknown|not (stated|mentioned|given)|(sorry|unfortunately),|as an ai\b|$"
    r"|i(.m| am) (sorry|afraid|unable|not (sure|certain|aware|able))|i apologi[sz]e"
    r"|i (do(n.t| not)|can.?(no)?t) (know|have|say|tell|find|answer|provide|determine|help with)"
    r"|there is no (\w+ )?information)",
    re.IGNORECASE,
)
_DAY = re.compile(r"[a-z] \d{1,2},$")  # the comma of "May 4, 1929" ends nothing
_SAMPLE_TEMPERATURE = 0.8
_FEW_WORDS = 6  # a chat reply with more may say other things beside its answer
_FOUND = 0.75  # the share of an answer's words that a source must hold to be cited for it


@node_kind("recall")
class Recall(Node):
    """Answer a question, and keep what shows how sure the model is, for `compare` to weigh.

    The value is null if the model has no answer.
    """

    template: TemplateName
    """A template of the pack."""
    cite: Expression | None = None
    """Evidence that the answer has to come from. An answer that is not in it counts as none."""
    samples: PositiveInt = 4
    """How many more answers to draw if the server gives no token probabilities."""
    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    async def run(self, step: Step) -> Recalled | None:
        reply = await step.ask(self.template, model=self.model, logprobs=True)
        if reply.finish == "length":
            step.problem(f"the reply to {self.template} was cut off. Raise its max_tokens.")
        if not (text := _whole_part(reply)) and reply.finish == "length":
            raise ModelError("The answer was cut off.")
        if _NO_ANSWER.match(text):
            return None
        citations = _citations(text, step.evaluate(self.cite)) if self.cite else []
        if self.cite and not citations:
            return None
        rambles = reply.chat and len(text.split()) > _FEW_WORDS
        sureness = await self._sureness(step, reply, text)
        return {"text": text, "citations": citations, "rambles": rambles, **sureness}

    async def _sureness(self, step: Step, reply: Reply, text: str) -> Recalled:
        if parts := _parts(reply, len(text)):
            return {"parts": parts, "openings": _openings(reply)}
        draws = (
            step.ask(self.template, model=self.model, temperature=_SAMPLE_TEMPERATURE, sample=n)
            for n in range(1, self.samples + 1)
        )
        return {"samples": [_whole_part(draw) for draw in await asyncio.gather(*draws)]}


def _whole_part(reply: Reply) -> str:
    text = without_emphasis(reply.text).strip()
    return text.rpartition(", ")[0] if reply.finish == "length" else text


def _parts(reply: Reply, size: int) -> list[Recalled]:
    """The answer up to each comma, with the probabilities of the tokens since the one before."""
    parts, written, tokens = [], "", []
    for token, following in zip(reply.tokens, [*reply.tokens[1:], None], strict=False):
        written += token.text.replace("**", "")
        if _says_something(token.text):
            tokens.append([fold(token.text), math.exp(token.logprob)])
        at_comma = token.text.endswith((",", ";")) and following and following.text[:1] == " "
        if tokens and (not following or (at_comma and not _DAY.search(written))):
            parts.append({"so_far": written.strip(" ,;")[:size], "tokens": tokens})
            tokens = []
    return parts


def _openings(reply: Reply) -> dict[str, float]:
    """How else the answer might have begun."""
    first = next((token for token in reply.tokens if _says_something(token.text)), None)
    return {text: math.exp(logprob) for text, logprob in first.top.items()} if first else {}


def _says_something(token: str) -> bool:
    return fold(token) not in ("", *SMALL_WORDS)


def _citations(answer: str, evidence: list[Source]) -> list[Source]:
    """The best-ranked source that holds the answer."""
    exact = [source for source in evidence if mentions(source["text"], answer)]
    return (exact or [s for s in evidence if overlap(answer, s["text"]) >= _FOUND])[:1]
