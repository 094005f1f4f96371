"""Bounded caches in this process's memory."""

from collections.abc import Awaitable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic

from chirrup import metrics
from chirrup.backends.caches import Cached, Delivery, K, V
from chirrup.backends.reloading import Reloadable
from chirrup.backends.single_flight import SingleFlight
from chirrup.model.events.base import CacheKey

_SLOT_BYTES = 120  # a dictionary's share, and the key
_MOST_EXPIRED = 1000  # one is useful only if it is asked for soon, mostly by the write's own answer


class _Shelf(Generic[K, V]):
    """Two generations, so that a hit is one dictionary look-up and no bookkeeping.

    Values in use move to the young one. When that is full, the old one is dropped whole.
    """

    def __init__(self, cached: Cached[K, V]) -> None:
        self.young: dict[K, V | None] = {}
        self.old: dict[K, V | None] = {}
        self._expired: dict[K, V] = {}
        self.flights: SingleFlight[K, V] = SingleFlight()
        self.reads = 0
        self.misses = 0
        self._cached: Cached[K, V] = cached
        self._capacity = cached.megabytes * 2**20 // 2
        self._weight = 0

    async def gather(self, keys: Collection[K], core: Any) -> dict[K, V]:
        found: dict[K, V] = {}
        missing = []
        for key in keys:
            if key in self.young:
                value = self.young[key]
            elif key in self.old:
                value = self.old.pop(key)
                self.keep(key, value)
            else:
                missing.append(key)
                continue
            if value is not None:
                found[key] = value
        if missing:
            if len(missing) > 1:
                missing = list(dict.fromkeys(missing))
            self.misses += len(missing)
            found |= await self.flights.load(missing, partial(self._load, core), self.keep)
        return found

    def _load(self, core: Any, keys: list[K]) -> Awaitable[Mapping[K, V]]:
        cached, expired = self._cached, self._expired
        if expired and isinstance(cached, Reloadable):
            offered = {key: expired.pop(key) for key in keys if key in expired}
            return cached.reload(core, keys, offered)
        return cached.load(core, keys)

    def keep(self, key: K, value: V | None) -> None:
        if self._weight > self._capacity:
            self.old, self.young, self._weight = self.young, {}, 0
        self.young[key] = value
        self._weight += self._weigh(value)

    def grow(self, extra_bytes: int) -> None:
        self._weight += extra_bytes

    def drop(self, key: K) -> None:
        if key in self.young:
            value = self.young.pop(key)
            self._weight -= self._weigh(value)
            if value is not None and isinstance(self._cached, Reloadable):
                if len(self._expired) >= _MOST_EXPIRED:
                    self._expired.clear()
                self._expired[key] = value
        self.old.pop(key, None)
        self.flights.abandon(key)

    def _weigh(self, value: V | None) -> int:
        return _SLOT_BYTES if value is None else _SLOT_BYTES + self._cached.weigh(value)


class MemoryCaches:
    is_down = False

    def __init__(self, window_size: int) -> None:
        self._window_size = window_size
        self._shelves: dict[str, _Shelf[Any, Any]] = {}

    async def get_many(self, cached: Cached[K, V], keys: Collection[K], core: Any) -> dict[K, V]:
        shelf = self._shelves.get(cached.name)
        if shelf is None:
            shelf = self._shelves[cached.name] = _Shelf(cached)
        shelf.reads += len(keys)
        young = shelf.young
        found = {}
        for key in keys:
            value = young.get(key)
            if value is None:
                return await shelf.gather(keys, core)
            found[key] = value
        return found

    async def deliver(self, deliveries: Sequence[Delivery]) -> None:
        for windows, keys, post_id in deliveries:
            if shelf := self._shelves.get(windows.name):
                for key in keys:
                    if window := shelf.young.get(key):
                        shelf.grow(window.ids.itemsize * (len(window.ids) < self._window_size))
                        window.add(post_id, self._window_size)
                    elif window := shelf.old.get(key):
                        window.add(post_id, self._window_size)
                    else:
                        shelf.flights.abandon(key)

    async def expire(self, keys: Iterable[tuple[str, CacheKey]]) -> None:
        for name, key in keys:
            if shelf := self._shelves.get(name):
                shelf.drop(key)

    async def clear(self) -> None:
        self.report()
        self._shelves.clear()

    def report(self) -> None:
        for name, shelf in self._shelves.items():
            metrics.CACHE_READS.labels(name).inc(shelf.reads)
            metrics.CACHE_MISSES.labels(name).inc(shelf.misses)
            shelf.reads = shelf.misses = 0
