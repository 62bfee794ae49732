"""Ollama's own API. Its OpenAI-style one drops the start of a long prompt, and names no weights."""

import logging
import re
from collections.abc import Awaitable, Callable
from typing import Any

from covegraph.models.base import Reply, Request
from covegraph.models.failures import (
    NoChatTemplate,
    NotFound,
    StreamCut,
    from_body,
    reading_reply,
)
from covegraph.models.replies import TOP_TOKENS, mark_thought, read_logprobs

KEEP_WHOLE = {"truncate": False, "shift": False}  # refuse what does not fit, and drop nothing
FOR_MORE_ROOM = "raise OLLAMA_CONTEXT_LENGTH or the model's num_ctx"
_KEEPS_WHOLE_SINCE = [0, 13]


class Ollama:
    """One model on one server. `ask(route, body)` GETs a route, or POSTs if there is a body.

    `listen(route, body, hear)` POSTs, and passes on each piece of the reply.
    """

    def __init__(
        self,
        ask: Callable[[str, object], Awaitable[Any]],
        model: str,
        listen: Callable[[str, object, Callable[[Any], None]], Awaitable[None]] | None = None,
    ) -> None:
        self._ask, self._model, self._listen = ask, model, listen
        self._digest = ""
        self._has_template = True

    async def digest(self) -> str:
        """It covers the weights, the template and the defaults, so a new pull changes it."""
        listing = await self._ask("/api/tags", None)
        with reading_reply():
            digests = {_full_name(card["name"]): card["digest"] for card in listing["models"] or ()}
            if not any(digests.values()):
                raise NotFound("this server only imitates Ollama, or has no models")
            digest: str = digests.get(_full_name(self._model), "")
            if digest and digest != self._digest:
                await self._inspect()
        self._digest = digest
        return digest

    async def _inspect(self) -> None:
        card = await self._ask("/api/show", {"model": self._model})
        is_built_in = "\nRENDERER " in card.get("modelfile", "") or "remote_host" in card
        self._has_template = is_built_in or card.get("template") != "{{ .Prompt }}"
        version = (await self._ask("/api/version", None))["version"]
        if [int(part) for part in re.findall(r"\d+", version)] < _KEEPS_WHOLE_SINCE:
            warn_of_truncation(f"Ollama {version}", "Update it")

    async def send(self, request: Request, options: dict[str, Any]) -> Reply:
        """`options` have OpenAI's names."""
        prompt = request.prompt
        if prompt.chat and not self._has_template:
            raise NoChatTemplate("it has no chat template")
        raw = {"prompt": prompt.text(), "raw": True}
        decoding = {k: v for k, v in options.items() if k in ("temperature", "seed", "stop")}
        body = {
            "model": self._model,
            **({"messages": prompt.messages()} if prompt.chat else raw),
            **({"logprobs": True, "top_logprobs": TOP_TOKENS} if "logprobs" in options else {}),
            **KEEP_WHOLE,
            "stream": False,
            "options": {"num_predict": options["max_tokens"], "top_p": 1, **decoding},
        }
        route, text, has_thought = "/api/chat" if prompt.chat else "/api/generate", "", False
        answer: dict[str, Any] = {}

        def add(piece: dict[str, Any]) -> None:
            nonlocal text, has_thought
            if error := piece.get("error"):
                raise from_body(error)
            message = piece["message"] if prompt.chat else piece
            text += message["content" if prompt.chat else "response"]
            has_thought = has_thought or bool(message.get("thinking"))
            answer.update(piece)
            if request.on_text:
                request.on_text(mark_thought(text, has_thought))

        with reading_reply():
            if request.on_text and self._listen:
                await self._listen(route, body | {"stream": True}, add)
            else:
                add(await self._ask(route, body))
            if answer.get("done") is False or not answer:
                raise StreamCut
            return Reply(
                text=mark_thought(text, has_thought),
                finish="stop" if answer.get("done_reason") == "stop" else "length",
                prompt_tokens=answer.get("prompt_eval_count", 0),
                completion_tokens=answer.get("eval_count", 0),
                tokens=read_logprobs({"content": answer.get("logprobs")}),
                chat=prompt.chat,
            )


def warn_of_truncation(server: str, remedy: str) -> None:
    logging.getLogger("covegraph").warning(
        "%s may drop the start of a long prompt without saying so. %s.", server, remedy
    )


def _full_name(name: str) -> str:
    """Ollama ignores letter case, and fills in the registry, the owner and the tag."""
    name = name.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"
