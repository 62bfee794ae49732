"""The ways in which one attempt can fail, sorted by what to do next."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from covegraph.errors import CoveError, ModelError, ModelSetupError


class Fault(ModelError):
    """This attempt went wrong, and another may not."""

    retry_after = 0.0


class Unavailable(Fault):
    """The server is overloaded or restarting, which is worth a longer wait."""


class Unreachable(Unavailable):
    """No connection was made."""


class Refused(ModelError):
    """The server will not take the request as it is."""


class NoChatTemplate(ModelError):
    """It is a base model, which completes only raw text."""


class TooLong(ModelError):
    """The prompt and the reply do not fit in the model's context."""


class BadKey(ModelSetupError):
    """The server does not allow this with this key."""


class NotFound(ModelSetupError):
    """There is no such route or model."""


def is_too_long(message: str) -> bool:
    signs = r"context.(length|size|window)|must have less than|`inputs` tokens \+|too (long|large)"
    return bool(re.search(signs, message, re.IGNORECASE))


def from_status(status: int, text: str) -> CoveError:
    """The failure that an HTTP error stands for."""
    said = f"HTTP {status}: {' '.join(text.split())}".rstrip(": ")
    if status == 402 or "insufficient_quota" in text:
        return ModelSetupError(f"the account is out of credit ({said}). Top it up.")
    if re.search(r"template not found|provide a chat template", text):
        return NoChatTemplate(said)
    if status in (429, 502, 503, 529):
        return Unavailable(said)
    if status >= 500 or status in (408, 409, 424):
        return Fault(said)
    if status == 401 or (status == 403 and "logprobs" not in text):
        return BadKey(
            f"the key is missing or wrong (HTTP {status}). Set COVE_API_KEY "
            "(COVE_VERIFIER_API_KEY or COVE_JUDGE_API_KEY for those roles), or pass key=."
        )
    if status < 400:
        return ModelSetupError(f"the server redirects (HTTP {status}). Give the final address.")
    if status in (404, 405):
        return NotFound(f"no such route or model ({said}). Check the address, name and mode.")
    return TooLong(said) if status == 413 or is_too_long(text) else Refused(said)


@contextmanager
def reading_reply() -> Iterator[None]:
    """A reply of the wrong shape is a fault like any other."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Fault(f"the reply is malformed: {type(error).__name__}") from None
