"""The ways in which one attempt can fail, sorted by what to do next."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from covegraph.errors import CoveError, ModelError, ModelSetupError
from covegraph.models.providers import meaning

SET_THE_KEY = (
    "Set COVE_API_KEY (COVE_VERIFIER_API_KEY or COVE_JUDGE_API_KEY for those roles), or pass key=."
)


class Fault(ModelError):
    """This attempt went wrong, and another may not."""

    retry_after = 0.0


class Malformed(Fault):
    """The reply has the wrong shape."""


class StreamCut(Fault):
    def __init__(self, cause: str = "the stream ended before the reply did") -> None:
        super().__init__(cause)


class Unavailable(Fault):
    """The server is overloaded or restarting, which is worth a longer wait."""


class Unreachable(Unavailable):
    """No connection was made."""


class Refused(ModelError):
    """The server will not take the request as it is."""


class LimitRenamed(Refused):
    """It takes `max_completion_tokens` in place of `max_tokens`."""


class LimitTooLow(Refused):
    """It will not be asked for so few tokens."""


class NeedsRoom(ModelError):
    """It reasons before it answers, and the limit leaves no room for that."""


class NoChatTemplate(ModelError):
    """It is a base model, which completes only raw text."""


class TooLong(ModelError):
    """The prompt and the reply do not fit in the model's context."""


class BadKey(ModelSetupError):
    """The server does not allow this with this key."""


class NotFound(ModelSetupError):
    """There is no such route or model."""


def from_status(
    status: int, text: str, headers: Mapping[str, str] | None = None, key_advice: str = SET_THE_KEY
) -> CoveError:
    """The failure that an HTTP error stands for. The status is 0 if a client itself refused."""
    said = " ".join([f"HTTP {status}:" if status else "", *text.split()]).strip(": ")
    means = meaning(text)
    if means == "flagged":
        return ModelError(f"the provider's moderation refused the text ({said}).")
    if status == 402 or means == "no credit":
        return ModelSetupError(f"the account is out of credit ({said}). Top it up.")
    if means == "no template":
        return NoChatTemplate(said)
    if status >= 500 or status in (408, 409, 424, 429):
        fault = Unavailable(said) if status in (429, 502, 503, 529) else Fault(said)
        fault.retry_after = _seconds_to_wait(text, headers or {})
        return fault
    if status == 401 or means == "bad key" or (status == 403 and means != "no logprobs"):
        # A server may go on to quote the request's credentials.
        cause = "HTTP 401" if status == 401 else said.partition(". ")[0]
        return BadKey(f"the key is missing, wrong or not allowed this ({cause}). {key_advice}")
    if 300 <= status < 400:
        return ModelSetupError(f"the server redirects (HTTP {status}). Give the final address.")
    if status in (404, 405) or means == "no model":
        return NotFound(f"no such route or model ({said}). Check the address, name and mode.")
    return _REFUSALS.get("too long" if status == 413 else means, Refused)(said)


_REFUSALS: dict[str | None, type[ModelError]] = {
    "limit renamed": LimitRenamed,
    "limit too low": LimitTooLow,
    "needs room": NeedsRoom,
    "too long": TooLong,
}


def from_body(error: Any) -> CoveError:
    """An error that came inside a reply, since its status had already been sent as 200."""
    said = error_text(error)
    # TGI's streams call every failure a 422, or give no status at all.
    code = error.get("code") if isinstance(error, dict) else None
    told = 422 if said.startswith("Input validation") else 429 if "overloaded" in said else 500
    return from_status(code if isinstance(code, int) else told, said)


def error_text(body: Any) -> str:
    """The words in an error's body, in whichever shape the server puts them."""
    if isinstance(body, str):
        with suppress(ValueError):
            body = json.loads(body)
    if isinstance(body, list) and len(body) == 1:
        body = body[0]
    if not isinstance(body, dict):
        return str(body)
    if inner := body.get("error") or body.get("detail"):
        return error_text(inner)
    code, metadata = body.get("code"), body.get("metadata")
    text = str(body.get("message", body)) + (f" [{code}]" if isinstance(code, str) else "")
    passed_on = metadata.get("raw") if isinstance(metadata, dict) else None
    return f"{text}: {error_text(passed_on)}" if passed_on else text


def _seconds_to_wait(text: str, headers: Mapping[str, str]) -> float:
    if (header := headers.get("retry-after", "")).isdecimal():
        return float(header)
    told = re.search(r"retry in (\d+(?:\.\d+)?)s", text)
    return float(told[1]) if told else 0.0


@contextmanager
def reading_reply() -> Iterator[None]:
    """A reply of the wrong shape is a fault like any other."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Malformed(f"the reply is malformed: {type(error).__name__}") from None
