"""What Prometheus is told. No label's value comes from a request or a file."""

import time
from importlib.metadata import version

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sonotrace.inference.assessment import Status

_ROUTES = ("/v1/predict", "/health", "/metrics", "/openapi.json")
_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    """One service's registry."""

    def __init__(self, model: str) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        about = Info("sonotrace", "The program and the model.", registry=registry)
        about.info({"version": version("sonotrace"), "model": model})
        self.requests = Counter(
            "sonotrace_requests", "Requests answered.", ["route", "code"], registry=registry
        )
        self.seconds = Histogram(
            "sonotrace_request_seconds",
            "From a request's headers to its answer's, if that is a success.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.predictions = Counter(
            "sonotrace_predictions", "Files assessed by the API.", ["status"], registry=registry
        )
        for status in Status:
            self.predictions.labels(status.value)
        self.in_hand = Gauge(
            "sonotrace_queue_length", "Uploads arriving, waiting or being read.", registry=registry
        )
        self.places = Gauge("sonotrace_queue_limit", "The most there may be.", registry=registry)


class Meter:
    """ASGI middleware, which counts every answer, refusals included."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope["path"] if scope.get("path") in _ROUTES else "other"
        started = time.monotonic()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._metrics.requests.labels(route, message["status"]).inc()
                # Refusals are quick, and would make an overloaded service look fast.
                if message["status"] < 400:
                    self._metrics.seconds.labels(route).observe(time.monotonic() - started)
            await send(message)

        try:
            await self._app(scope, receive, counted)
        except Exception:
            # Starlette sends this answer from outside every middleware.
            self._metrics.requests.labels(route, 500).inc()
            raise
