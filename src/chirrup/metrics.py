"""Prometheus metrics. `serve` points the library at a folder, where its workers add up."""

import os
from collections.abc import Callable
from functools import cache

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)

REQUEST_SECONDS = Histogram(
    "chirrup_request_seconds",
    "Time taken to answer a request",
    ["method", "route"],
    buckets=(0.001, 0.005, 0.02, 0.1, 0.5, 2.5),
)
REFUSALS = Counter("chirrup_refusals", "Requests answered with an error", ["status"])
CACHE_READS = Counter("chirrup_cache_reads", "Keys asked of a cache", ["cache"])
CACHE_MISSES = Counter("chirrup_cache_misses", "Keys that had to be loaded from SQL", ["cache"])
DELIVERIES = Counter("chirrup_deliveries", "Posts offered to followers' inboxes")
PAGES_FROM_SQL = Counter("chirrup_pages_from_sql", "Timeline reads that went below the windows")
CONSUMER_LAG = Gauge(
    "chirrup_consumer_lag_seconds",
    "Age of the oldest event that a consumer has yet to handle",
    ["consumer"],
    multiprocess_mode="mostrecent",
)
BREAKER_OPEN = Gauge(
    "chirrup_breaker_open",
    "Valkey shards whose reads go to SQL instead",
    multiprocess_mode="mostrecent",
)
BREAKER_TRIPS = Counter("chirrup_breaker_trips", "Times that a process lost a Valkey shard")
HOT_KEYS = Gauge(
    "chirrup_hot_keys",
    "Keys read so often that a process holds them",
    multiprocess_mode="mostrecent",
)
CELEBRITY_THRESHOLD = Gauge(
    "chirrup_celebrity_threshold",
    "The followers from which posts are pulled; lowered while fan-out lags",
    multiprocess_mode="mostrecent",
)
DEGRADED_PAGES = Counter("chirrup_degraded_pages", "Home pages made from the closest accounts only")
RANKINGS = Counter("chirrup_rankings", "Scrolls begun, by what put them in order", ["by"])
FAILED_EVENTS = Counter("chirrup_failed_events", "Events set aside by a consumer", ["consumer"])


@cache
def timer_of(method: str, route: str) -> Callable[[float], None]:
    """Made on a route's first use, as collecting hundreds of empty ones holds up requests."""
    return REQUEST_SECONDS.labels(method, route).observe


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
