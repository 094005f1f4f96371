"""Caches in Valkey. A process keeps decoded copies, and a request confirms those that it uses."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from random import random
from typing import Any

from chirrup import metrics
from chirrup.backends.caches import Cached, Delivery, K, V
from chirrup.backends.valkey import hot_keys, moment, packing, writing
from chirrup.backends.valkey.bypass import Bypass
from chirrup.backends.valkey.reading import Library, Reading
from chirrup.backends.valkey.shard import Shard
from chirrup.backends.valkey.shelves import Shelf, Slot
from chirrup.backends.valkey.trust import Trust
from chirrup.model.events.base import CacheKey, Entry

# Seconds between looks at a key that another process is loading. After the last, load it too.
_PATIENCE = (0.002, 0.004, 0.008, 0.016, 0.03, 0.06, 0.12, 0.25)
_KEYS_PER_CALL = 1000


class ValkeyCaches:
    def __init__(
        self,
        trust: Trust,
        window_size: int,
        flavour: str,
        companions: Mapping[str, Sequence[str]],
        ride_along: Callable[[float], object],
    ) -> None:
        """`flavour` is 8 characters: a value made under another flavour counts as absent.

        A cache's `companions` are fetched with it, under the same key. `ride_along` may add to
        the round trip of a request that began at the given time.
        """
        self._trust = trust
        self._companions = companions
        self._ride_along = ride_along
        self._shelves: dict[str, Shelf] = {}
        self._library = Library(self._shelves, flavour, window_size, b"L" + os.urandom(4))
        self._readings: dict[int, tuple[Shard, Reading]] = {}
        self._bypass = Bypass()
        self._hot_keys = hot_keys.HotKeys(trust, self._shelves)

    @property
    def is_down(self) -> bool:
        return not self._trust.shards[0].is_readable

    async def get_many(self, cached: Cached[K, V], keys: Collection[K], core: Any) -> dict[K, V]:
        shelf = self._shelves.get(cached.name) or self._add_shelf(cached)
        shelf.reads += len(keys)
        if random() < hot_keys.SAMPLED:
            shelf.sampled.update(keys)
        now = moment.current()
        began = now.windows if shelf.follows_horizon else now.began
        young = shelf.young
        found: dict[Any, Any] = {}
        doubtful = []
        for key in keys:
            slot = young.get(key) or shelf.slot(key)
            if slot.good_until <= began:
                doubtful.append(slot)
            elif slot.value is not None:
                found[key] = slot.value
        for first in range(0, len(doubtful), _KEYS_PER_CALL):
            await self._settle(shelf, doubtful[first : first + _KEYS_PER_CALL], began, core, found)
        return found

    def at_hand(self, cached: Cached[K, V], key: K) -> V | None:
        return None

    async def deliver(self, deliveries: Sequence[Delivery]) -> None:
        await writing.deliver(self._trust, deliveries, self._library.window_size)

    async def expire(self, keys: Iterable[tuple[str, CacheKey]]) -> None:
        await writing.expire(self._trust, keys)

    async def follow(self, entries: Sequence[Entry], core: Any) -> None:
        await self.expire([key for entry in entries for key in entry.stale])

    async def clear(self) -> None:
        await writing.clear(self._trust)

    def report(self) -> None:
        for shelf in self._shelves.values():
            shelf.report()
        metrics.BREAKER_OPEN.set(sum(not shard.is_readable for shard in self._trust.shards))

    async def tend(self) -> None:
        await self._hot_keys.tend()

    def _add_shelf(self, cached: Cached[Any, Any]) -> Shelf:
        is_companion = any(cached.name in names for names in self._companions.values())
        shelf = Shelf(cached, self._companions.get(cached.name, ()), is_companion)
        self._shelves[cached.name] = shelf
        return shelf

    async def _settle(
        self, shelf: Shelf, slots: list[Slot], began: float, core: Any, found: dict[Any, Any]
    ) -> None:
        for pause in (*_PATIENCE, None):
            shards = await self._trust.shards_at(began)
            for reading in self._ask(shards, slots, began):
                await reading.done()
            leased, unreachable, awaited = [], [], []
            for slot in slots:
                if slot.good_until > began:
                    if slot.value is not None:
                        found[slot.key] = slot.value
                elif not (slot.lease and slot.lease_good_until > began):
                    unreachable.append(slot.key)
                elif pause is None or slot.lease.startswith(self._library.own_leases):
                    leased.append((slot.key, slot.lease))
                else:
                    awaited.append(slot)
            if leased:
                # While a lease reads the same the key has not changed, so any load will do.
                load = partial(self._load, shelf, shards, core)
                loaded = await shelf.flights.load(list(dict.fromkeys(leased)), load, _keep_nothing)
                found.update((key, value) for (key, _), value in loaded.items())
            if unreachable:
                shelf.misses += len(unreachable)
                found.update(await self._bypass.load(shelf.cached, unreachable, core))
            if not awaited:
                return
            slots = awaited
            await asyncio.sleep(pause or 0)

    def _ask(self, shards: list[Shard], slots: list[Slot], began: float) -> list[Reading]:
        """Asks about these slots, and about those that their last known values led to."""
        self._ride_along(began)
        shelves = self._shelves
        foreseen = set()
        needs = {need for slot in slots for need in slot.needs}
        while needs:
            cache, key = needs.pop()
            if shelf := shelves.get(cache):
                slot = shelf.young.get(key) or shelf.slot(key)
                if slot.good_until <= began and slot not in foreseen:
                    foreseen.add(slot)
                    needs.update(slot.needs)
        readings = []
        wanted_at, foreseen_at = _by_shard(slots, len(shards)), _by_shard(foreseen, len(shards))
        for index in wanted_at.keys() | foreseen_at.keys():
            if shards[index].is_readable:
                reading = self._next_reading(index, shards[index])
                reading.wanted.update(wanted_at.get(index, ()))
                reading.foreseen.update(foreseen_at.get(index, ()))
                readings.append(reading)
        return readings

    def _next_reading(self, index: int, shard: Shard) -> Reading:
        asked, reading = self._readings.get(index, (None, None))
        if (
            not reading
            or asked is not shard
            or reading.sent
            or len(reading.wanted) > _KEYS_PER_CALL
        ):
            reading = Reading(self._library, shard)
            self._readings[index] = shard, reading
            shard.submit(reading)
        return reading

    async def _load(
        self, shelf: Shelf, shards: list[Shard], core: Any, leased: list[tuple[CacheKey, bytes]]
    ) -> dict[tuple[CacheKey, bytes], Any]:
        shelf.misses += len(leased)
        leases = {shelf.slot(key): lease for key, lease in leased}
        good_until = {slot: slot.lease_good_until for slot in leases if slot.lease == leases[slot]}
        with moment.apart():
            values = await shelf.cached.load(core, [slot.key for slot in leases])
        for slot, until in good_until.items():
            if until > slot.good_until and slot.version == packing.UNKNOWN:
                shelf.keep(slot, values.get(slot.key), packing.UNKNOWN, until)
        fills: list[Awaitable[object]] = []
        flavour = self._library.flavour
        for index, slots in _by_shard(leases, len(shards)).items():
            heads = b"".join([leases[slot][: packing.LEASE_BYTES] for slot in slots])
            blobs = [heads, packing.fill_version()]
            blobs += [shelf.pack(slot.key, values.get(slot.key), flavour) for slot in slots]
            fills.append(shards[index].call("fill", [slot.name for slot in slots], blobs=blobs))
        await writing.together(fills)
        return {(key, lease): values[key] for key, lease in leased if key in values}


def _by_shard(slots: Collection[Slot], count: int) -> Mapping[int, Collection[Slot]]:
    if count == 1:
        return {0: slots}
    groups = defaultdict(list)
    for slot in slots:
        groups[slot.spread % count].append(slot)
    return groups


def _keep_nothing(key: object, value: object) -> None:
    pass
