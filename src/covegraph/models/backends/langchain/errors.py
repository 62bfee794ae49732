"""Every provider's client has its own exceptions, but they wrap the same few causes."""

from contextlib import suppress
from typing import Any

from covegraph.errors import CoveError, ModelError
from covegraph.models.failures import (
    Fault,
    Unavailable,
    Unreachable,
    error_text,
    from_body,
    from_status,
)
from covegraph.models.providers import meaning

_KEY_ADVICE = "Check the key that the model was given."
_UNREACHABLE = ("ConnectError", "ConnectionRefused", "ClientConnector", "EndpointConnection")
_BROKEN = ("Timeout", "Connection", "Protocol", "ReadError", "JSON", "Disconnected", "Payload")


def failure(error: BaseException) -> CoveError:
    causes = [error]
    while (cause := causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    for cause in causes:
        status, headers = _answer(cause)
        if isinstance(status, int) and 300 <= status < 600:
            return from_status(status, _words(cause), headers, _KEY_ADVICE)
    if isinstance(error, ValueError) and error.args and isinstance(error.args[0], dict):
        return from_body(error.args[0])  # ChatOpenAI's, for an error inside a reply
    said = f"{type(error).__name__}: {error}"
    names = " ".join(type(cause).__name__ for cause in causes)
    if any(sign in names for sign in _UNREACHABLE) or "Failed to connect" in said:
        return Unreachable(said)
    if any("loop is closed" in str(cause) for cause in causes):
        return Unavailable(said)  # the client still holds connections from an earlier asyncio.run
    if any(sign in names for sign in _BROKEN):
        return Fault(said)
    # A client refuses a setting with TypeError or ValueError, before it sends anything.
    if meaning(said) or isinstance(error, TypeError | ValueError):
        return from_status(0, said, key_advice=_KEY_ADVICE)
    return ModelError(said)


def _words(error: Any) -> str:
    """The server's own if the client kept them, since some clients leave the cause out."""
    body = getattr(error, "body", None)
    with suppress(AttributeError, RuntimeError):  # there is no response, or it was never read
        body = body or error.response.text
    return error_text(body) if body and isinstance(body, str | dict | list) else str(error)


def _answer(error: BaseException) -> tuple[Any, Any]:
    """The HTTP status and headers, wherever this client keeps them."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):  # boto's
        metadata = response.get("ResponseMetadata", {})
        return metadata.get("HTTPStatusCode"), metadata.get("HTTPHeaders")
    status = getattr(response, "status_code", None) or getattr(error, "status_code", None)
    return status or getattr(error, "code", None), getattr(response, "headers", None)
