"""Caches of what SQL holds, windows among them."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from chirrup import metrics
from chirrup.model.events.base import CacheKey, Entry
from chirrup.model.windows import Window

K = TypeVar("K", int, str)
V = TypeVar("V")


def _needs_nothing(key: object, value: object) -> Iterable[tuple[str, CacheKey]]:
    return ()


@dataclass(frozen=True, eq=False)
class Cached(Generic[K, V]):
    """One kind of cached value. Values are shared between requests: never change one."""

    name: str
    value_type: type[V]
    # Given the core and keys, reads the values from SQL. A key left out is cached as missing.
    load: Callable[[Any, list[K]], Awaitable[Mapping[K, V]]]
    megabytes: int  # the most that one process keeps
    weigh: Callable[[V], int]  # roughly, the bytes that a value takes in memory
    # The keys that readers of a value usually ask for next. A remote cache may fetch them along.
    needs: Callable[[K, V], Iterable[tuple[str, CacheKey]]] = _needs_nothing
    # Given the core, what is cached, and the keys and notes of `Transaction.update` in order,
    # gives what `load` would, for less. A key left out is expired.
    update: Callable[[Any, dict[K, V], list[tuple[K, Any]]], Awaitable[dict[K, V]]] | None = None


class Delivery(NamedTuple):
    windows: Cached[Any, Window]
    keys: Sequence[CacheKey]
    post_id: int


class Usage:
    """A cache's reads and misses. A metric would cost more than the read that it counts."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.reads = self.misses = 0

    def report(self) -> None:
        metrics.CACHE_READS.labels(self._name).inc(self.reads)
        metrics.CACHE_MISSES.labels(self._name).inc(self.misses)
        self.reads = self.misses = 0


class Caches(Protocol):
    @property
    def is_down(self) -> bool:
        """If so they still answer, exactly, but by asking SQL for every key."""

    async def get_many(self, cached: Cached[K, V], keys: Collection[K], core: Any) -> dict[K, V]:
        """The values that exist, in no order. However many ask, a missing key is loaded once.

        A value that is expired while it loads is not kept, and no later reader is given it.
        """

    def at_hand(self, cached: Cached[K, V], key: K) -> V | None:
        """The value, only if it is known to be current without asking anyone."""

    async def deliver(self, deliveries: Sequence[Delivery]) -> None:
        """Add ids to those of the windows that exist or are being loaded."""

    async def expire(self, keys: Iterable[tuple[str, CacheKey]]) -> None: ...

    async def follow(self, entries: Sequence[Entry], core: Any) -> None:
        """Expire what these made stale, or bring it up to date."""

    async def clear(self) -> None: ...

    def report(self) -> None:
        """Bring the hit rates in the metrics up to date."""
