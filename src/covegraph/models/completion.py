"""An OpenAI-style completion, asked for whole or put together from a stream."""

from collections.abc import Callable, Mapping
from typing import Any

from covegraph.models.base import Reply, Request
from covegraph.models.failures import StreamCut, from_body, reading_reply
from covegraph.models.http import fetch_events, fetch_json
from covegraph.models.replies import mark_thought, read_choice, thought_apart

Json = dict[str, Any]
OnChoice = Callable[[int, str], None]  # a choice's index, and all its text so far

STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
_SAID_ONCE = ("role", "id", "type", "name", "format", "finish_reason")


async def post_prompt(
    url: str, headers: Mapping[str, str], model: str, request: Request, options: Json
) -> Reply:
    prompt, on_text = request.prompt, request.on_text
    given = {"messages": prompt.messages()} if prompt.chat else {"prompt": prompt.text()}
    hear: OnChoice | None = (lambda _, text: on_text(text)) if on_text else None
    answer = await fetch_completion(url, headers, {"model": model, **given, **options}, hear)
    with reading_reply():
        return read_choice(answer, prompt.chat)


async def fetch_completion(
    url: str,
    headers: Mapping[str, str],
    body: Json,
    hear: OnChoice | None = None,
    quiet_seconds: float | None = None,
) -> Json:
    if not body.get("stream"):
        return _checked(await fetch_json(url, headers, body))
    completion: Json = {}
    choices: dict[int, Json] = {}

    def add(event: Json) -> None:
        completion.update({name: value for name, value in _checked(event).items() if value})
        for piece in event.get("choices") or ():
            index = piece.get("index", 0)
            given = {"message" if name == "delta" else name: piece[name] for name in piece}
            _merge(choice := choices.setdefault(index, {"index": index}), given)
            if hear:
                hear(index, _text(choice))

    is_done = await fetch_events(url, headers, body, add, quiet_seconds)
    if not choices or not (is_done or all("finish_reason" in each for each in choices.values())):
        raise StreamCut
    return completion | {
        "choices": [{"finish_reason": "stop"} | choices[n] for n in sorted(choices)]
    }


def relayed(completion: Json, model: str) -> Json:
    """As an app gets it: under that name, with its choices numbered and its reasoning apart."""
    with reading_reply():
        first, *others = (
            {"index": at} | choice | {"message": thought_apart(choice["message"])}
            for at, choice in enumerate(completion["choices"])
        )
    return completion | {"choices": [first, *others], "model": model}


def _checked(answer: Any) -> Json:
    with reading_reply():
        if error := answer.get("error"):
            raise from_body(error)
        return dict(answer)


def _text(choice: Json) -> str:
    message = choice.get("message", {})
    thought = message.get("reasoning_content") or message.get("reasoning")
    return mark_thought(message.get("content") or choice.get("text") or "", bool(thought))


def _merge(whole: Json, piece: Json) -> None:
    for name, value in piece.items():
        if isinstance(value, dict):
            _merge(whole.setdefault(name, {}), value)
        elif isinstance(value, list):
            _extend(whole.setdefault(name, []), [each for each in value if isinstance(each, dict)])
        elif isinstance(value, str) and name not in _SAID_ONCE:
            whole[name] = whole.get(name, "") + value
        elif value not in (None, ""):
            whole[name] = value


def _extend(whole: list[Any], pieces: list[Any]) -> None:
    """A tool call comes in pieces that have its index."""
    for piece in pieces:
        index = piece.get("index")
        same = (each for each in whole if each.get("index") == index)
        if index is not None and (begun := next(same, None)):
            _merge(begun, piece)
        else:
            whole.append({k: v for k, v in piece.items() if v is not None})
