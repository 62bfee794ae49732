"""Every failure, in OpenAI's shape."""

import logging
import traceback
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from covegraph.agents.outage import VerifierOutage
from covegraph.errors import CoveError, InputError, LimitError
from covegraph.models.failures import Refused, TooLong

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_KINDS: list[tuple[type[CoveError], int, str]] = [
    (LimitError, 413, "too_large"),
    (InputError, 400, "invalid_request"),
    (TooLong, 400, "context_length_exceeded"),
    (Refused, 400, "model_refused"),
    (VerifierOutage, 502, "verifier_failed"),
    (CoveError, 502, "model_failed"),
]


class ApiError(Exception):
    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
        self.status, self.code = status, code
        self.body = {"error": {"message": message, "type": kind, "param": param, "code": code}}

    def response(self) -> JSONResponse:
        return JSONResponse(self.body, self.status, _HEADERS.get(self.status))


def api_error(error: Exception) -> ApiError:
    match error:
        case ApiError():
            return error
        case RequestValidationError():
            return _invalid(error.errors()[0])
        case HTTPException():
            return ApiError(error.status_code, "bad_route", f"{error.detail}. See /openapi.json.")
    for kind, status, code in _KINDS:
        if isinstance(error, kind):
            return ApiError(status, code, str(error))
    # Its message may quote a prompt, so only its place is logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("covegraph").error("Unexpected %s at:\n%s", type(error).__name__, place)
    return ApiError(500, "internal_error", "The server failed. Its log says where.")


def _invalid(problem: dict[str, Any]) -> ApiError:
    param = ".".join(map(str, problem["loc"][1:3]))
    if problem["type"] == "json_invalid" or not param:
        remedy = "Send a JSON object, with Content-Type: application/json."
        return ApiError(400, "invalid_request", f"The body cannot be read. {remedy}")
    is_blank = problem["type"] == "string_pattern_mismatch"
    cause = "It is empty" if is_blank else problem["msg"]
    return ApiError(400, "invalid_request", f"'{param}': {cause}. See /openapi.json.", param)
