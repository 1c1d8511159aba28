"""Prometheus metrics. With several workers, each writes files that any of them adds up."""

import os
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60
_registry = CollectorRegistry()
_requests = Histogram(
    "ogive_request_seconds",
    "Time from a request's headers to its answer.",
    ["route", "status"],
    buckets=_BUCKETS,
    registry=_registry,
)
_waits = Histogram(
    "ogive_queue_seconds",
    "Time in the queue, of requests that had to wait.",
    buckets=_BUCKETS,
    registry=_registry,
)


@cache
def _series(route: str, status: int) -> Histogram:
    return _requests.labels(route, status)


def count_request(route: str, status: int, seconds: float, queue_seconds: float) -> None:
    _series(route, status).observe(seconds)
    if queue_seconds:
        _waits.observe(queue_seconds)


def exposition() -> bytes:
    registry = _registry
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
