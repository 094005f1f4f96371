"""Bounded caches in this process's memory."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any, Generic

from chirrup.backends.caches import Cached, Delivery, K, Usage, V
from chirrup.backends.single_flight import SingleFlight
from chirrup.model.events.base import CacheKey, Entry

_SLOT_BYTES = 120  # a dictionary's share, and the key


class _Shelf(Usage, Generic[K, V]):
    """Two generations, so that a hit is one dictionary look-up and no bookkeeping.

    Values in use move to the young one. When that is full, the old one is dropped whole.
    """

    def __init__(self, cached: Cached[K, V]) -> None:
        super().__init__(cached.name)
        self.young: dict[K, V | None] = {}
        self.old: dict[K, V | None] = {}
        self.flights: SingleFlight[K, V] = SingleFlight()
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
            found |= await self.flights.load(missing, partial(self._cached.load, core), self.keep)
        return found

    async def update(self, notes: list[tuple[K, Any]], core: Any) -> None:
        held = {key: value for key, _ in notes if (value := self.young.get(key)) is not None}
        for key, _ in notes:
            self.drop(key)
        if update := self._cached.update:
            for key, value in (await update(core, held, notes)).items():
                self.keep(key, value)

    def keep(self, key: K, value: V | None) -> None:
        if self._weight > self._capacity:
            self.old, self.young, self._weight = self.young, {}, 0
        self.young[key] = value
        self._weight += self._weigh(value)

    def grow(self, extra_bytes: int) -> None:
        self._weight += extra_bytes

    def drop(self, key: K) -> None:
        if key in self.young:
            self._weight -= self._weigh(self.young.pop(key))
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
        shelf = self._shelves.get(cached.name) or self._add_shelf(cached)
        shelf.reads += len(keys)
        young = shelf.young
        found = {}
        for key in keys:
            value = young.get(key)
            if value is None:
                return await shelf.gather(keys, core)
            found[key] = value
        return found

    def at_hand(self, cached: Cached[K, V], key: K) -> V | None:
        shelf = self._shelves.get(cached.name) or self._add_shelf(cached)
        value: V | None = shelf.young.get(key)
        if value is not None:
            shelf.reads += 1
        return value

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

    async def follow(self, entries: Sequence[Entry], core: Any) -> None:
        """No update may wait for anything, or a later entry's could be overtaken."""
        expired: set[tuple[str, CacheKey]] = set()
        updates = []
        for entry in entries:
            if entry.updates:
                updates += entry.updates
            else:
                expired.update(entry.stale)
            entry.updates.clear()  # should one fail, the next try expires
        await self.expire(expired)
        notes: dict[Cached[Any, Any], list[tuple[CacheKey, Any]]] = {}
        for cached, key, note in updates:
            if not (expired and (cached.name, key) in expired):
                notes.setdefault(cached, []).append((key, note))
        for cached, own in notes.items():
            await (self._shelves.get(cached.name) or self._add_shelf(cached)).update(own, core)

    async def clear(self) -> None:
        self.report()
        self._shelves.clear()

    def report(self) -> None:
        for shelf in self._shelves.values():
            shelf.report()

    def _add_shelf(self, cached: Cached[K, V]) -> _Shelf[K, V]:
        shelf = self._shelves[cached.name] = _Shelf(cached)
        return shelf
