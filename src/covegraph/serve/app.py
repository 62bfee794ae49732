"""The routes."""

import json
from contextlib import closing
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from covegraph.results import Result
from covegraph.serve import checking
from covegraph.serve.admission import Admission
from covegraph.serve.errors import api_error
from covegraph.serve.events import Events
from covegraph.serve.proxy import Exchange, Proxy
from covegraph.serve.shapes import ChatRequest, CheckRequest


def create_app(proxy: Proxy, key: str | None, places: int) -> FastAPI:
    # FastAPI's own pages of docs load their scripts from another site.
    app = FastAPI(title="covegraph", version=version("covegraph"), docs_url=None, redoc_url=None)
    app.add_middleware(Admission, key=key, places=places, metrics=proxy.metrics)

    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    async def refuse(_: Request, error: Exception) -> Response:
        return api_error(error).response()

    @app.post("/v1/chat/completions", response_model=dict[str, Any])
    async def chat_completions(request: ChatRequest) -> Response:
        """The model's reply, checked. Its report is in `cove`: in a stream, in the last choice."""
        exchange = Exchange(proxy, request)
        return _Stream(exchange) if request.stream else _json(await exchange.completion())

    @app.post("/v1/check", response_model=Result)
    async def check(request: CheckRequest) -> Response:
        """Checks a text. It loses only what is refuted."""
        graphs = proxy.verifier.graphs
        result = await checking.check(graphs, request.text, request.query, request.evidence)
        proxy.metrics.claims(result["claims"])
        return _json(result)

    @app.get("/v1/models")
    async def models() -> dict[str, Any]:
        card = {"id": proxy.model.public_name, "object": "model", "created": 0, "owned_by": "cove"}
        return {"object": "list", "data": [card]}

    @app.get("/health")
    async def health() -> dict[str, str]:
        """That this process is serving. It calls no model."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(proxy.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return app


class _Stream(Response):
    """Owns the work from start to end, which a generator that is never begun would not."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__()
        self._exchange = exchange

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(Events(self._exchange)) as events:
            await events.begin()
            headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            response = StreamingResponse(events.lines(), 200, headers, "text/event-stream")
            await response.stream_response(send)


def _json(body: object) -> Response:
    """In ASCII, since text may hold half of a surrogate pair."""
    return Response(json.dumps(body), media_type="application/json")
