"""Prometheus metrics, summed over the workers. No label holds anything that a caller chose."""

import os
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


class Metrics:
    def __init__(self) -> None:
        own = self._registry = CollectorRegistry()
        self.requests = Counter("tagwright_requests", "Requests answered", ["route", "status"], registry=own)
        self.seconds = Histogram("tagwright_request_seconds", "Time to answer", ["route"], registry=own)
        self.suggested = Counter("tagwright_suggested_photos", "Photos suggested for", registry=own)
        self.feedback = Counter("tagwright_feedback_photos", "Photos of feedback stored", registry=own)
        if SHARED_FOLDER_VARIABLE in os.environ:
            self._registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

    def text(self) -> bytes:
        return generate_latest(self._registry)


class Measure:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            route = getattr(scope.get("route"), "path_format", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(perf_counter() - start)
