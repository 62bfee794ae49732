"""OpenAI's request and reply formats, and trimming any reply to the answer itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from covegraph.models.base import Reply, Request, Token
from covegraph.models.failures import from_body

TOP_TOKENS = 5
THINK, END_THINK = "<think>", "</think>"


def openai_options(request: Request) -> dict[str, Any]:
    """Decoding settings under OpenAI's names. None means unset."""
    wanted, chat = request.logprobs, request.prompt.chat
    return {
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "seed": request.sample if request.temperature else None,
        "stop": list(request.stop[:4]) or None,
        "logprobs": (True if chat else TOP_TOKENS) if wanted else None,
        "top_logprobs": TOP_TOKENS if wanted and chat else None,
    }


def read_choice(body: Mapping[str, Any], chat: bool) -> Reply:
    """An OpenAI-style reply."""
    if error := body.get("error") or body["choices"][0].get("error"):
        raise from_body(error)
    choice, usage = body["choices"][0], body.get("usage") or {}
    if chat:
        message = choice["message"]
        thought = (
            message.get("reasoning_content")
            or message.get("reasoning")
            or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        )
        text = mark_thought(message.get("content") or "", bool(thought))
    else:
        text = choice["text"]
    return Reply(
        text=text,
        finish="length" if choice.get("finish_reason") in ("length", "content_filter") else "stop",
        prompt_tokens=usage.get("prompt_tokens") or 0,
        completion_tokens=usage.get("completion_tokens") or 0,
        tokens=read_logprobs(choice.get("logprobs")),
        chat=chat,
    )


def read_logprobs(logprobs: Mapping[str, Any] | None) -> tuple[Token, ...]:
    """Either of the two OpenAI shapes: a list of tokens, or parallel lists."""
    if not logprobs:
        return ()
    if texts := logprobs.get("tokens"):
        tops = logprobs.get("top_logprobs") or [None] * len(texts)
        rows = zip(texts, logprobs["token_logprobs"], tops, strict=True)
        return tuple(token(text, logprob, (top or {}).items()) for text, logprob, top in rows)
    return tuple(
        token(
            entry["token"],
            entry["logprob"],
            [(top["token"], top["logprob"]) for top in entry.get("top_logprobs") or ()],
        )
        for entry in logprobs.get("content") or ()
    )


def token(text: str, logprob: float | None, top: Iterable[tuple[str, float | None]]) -> Token:
    """JSON has no infinity, so servers write an impossible token's logprob as null."""
    likeliest: dict[str, float] = {}
    for other, value in top:
        if value is not None:
            likeliest.setdefault(other, value)
    return Token(text, -9999.0 if logprob is None else logprob, likeliest)


def mark_thought(answer: str, thought: bool) -> str:
    """Show reasoning that a server keeps apart in the same way as reasoning written inline."""
    if not thought:
        return answer
    return f"{THINK}{END_THINK}{answer}" if answer.strip() else THINK


def shows_thought(text: str) -> bool:
    return END_THINK in text or text.lstrip().startswith(THINK)


def trim(reply: Reply, stops: Sequence[str]) -> Reply:
    """Drop the reasoning, and everything from the earliest stop on."""
    text = reply.text[_answer_start(reply.text) :]
    if found := [at for stop in stops if stop and (at := text.find(stop)) >= 0]:
        text, reply = text[: min(found)], replace(reply, finish="stop")
    return replace(reply, text=text, tokens=_tokens_of(text, reply.tokens))


def certain_part(text: str, stops: Sequence[str]) -> str:
    """Of a reply that is still being written, what `trim` is sure to keep."""
    if THINK.startswith(text.lstrip()):
        return ""
    kept = trim(Reply(text), stops).text
    begun = (stop[:size] for stop in stops for size in range(1, len(stop)))
    return min((kept.removesuffix(start) for start in begun), key=len, default=kept)


def thought_apart(message: dict[str, Any]) -> dict[str, Any]:
    """A chat message whose inline reasoning is where most servers put it."""
    text = message.get("content")
    if not (isinstance(text, str) and (start := _answer_start(text))):
        return message
    thought = text[:start].replace(THINK, "").replace(END_THINK, "").strip()
    return message | {"content": text[start:], "reasoning_content": thought}


def _answer_start(text: str) -> int:
    if not shows_thought(text):
        return 0
    return len(text) - len(text.partition(END_THINK)[2].lstrip())


def _tokens_of(text: str, tokens: Sequence[Token]) -> tuple[Token, ...]:
    written = "".join(each.text for each in tokens)
    start = _answer_start(written)
    start = max(start, written.find(text, start))
    end, at, kept = start + len(text), 0, []
    for each in tokens:
        if part := each.text[max(start - at, 0) : max(end - at, 0)]:
            kept.append(each if part == each.text else replace(each, text=part))
        at += len(each.text)
    return tuple(kept)
