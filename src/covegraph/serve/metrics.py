"""Prometheus metrics. No label holds anything that a client wrote."""

from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from covegraph.results import Claim

_ROUTES = ("/v1/chat/completions", "/v1/check", "/v1/models", "/metrics")
_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self._requests = Counter("cove_requests", "Requests", ["route", "status"], registry=own)
        self._seconds = Histogram(
            "cove_request_seconds", "Time to the end", ["route"], buckets=_SECONDS, registry=own
        )
        self._claims = Counter("cove_claims", "Claims checked", ["verdict"], registry=own)
        self.running = Gauge("cove_requests_running", "Requests that hold a place", registry=own)
        self.first_text = Histogram(
            "cove_first_text_seconds",
            "Time to a stream's first text",
            buckets=_SECONDS,
            registry=own,
        )
        self.replies = Counter("cove_replies", "Replies by what was done", ["action"], registry=own)
        self.broken = Counter("cove_streams_broken", "Streams that ended in an error", registry=own)

    def request(self, path: str, status: int, seconds: float) -> None:
        route = path if path in _ROUTES else "other"
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def claims(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self._claims.labels(claim.get("reason") or claim["verdict"] or "none").inc()
