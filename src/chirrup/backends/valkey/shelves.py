"""A process's decoded copies of cached values, each with the time up to which it is known good."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from chirrup.backends.caches import Cached, Usage
from chirrup.backends.single_flight import SingleFlight
from chirrup.backends.valkey import packing
from chirrup.model.events.base import CacheKey
from chirrup.model.windows import Window

_SLOT_BYTES = 450


class Slot(msgspec.Struct, eq=False, gc=False):
    cache: str
    key: CacheKey
    name: str
    spread: int
    value: Any = None
    version: bytes = packing.UNKNOWN
    good_until: float = 0.0  # it answers requests that began before this
    needs: Sequence[tuple[str, CacheKey]] = ()
    weight: int = _SLOT_BYTES
    lease: bytes = b""  # and the last entry behind it, if the key held no value when last asked
    lease_good_until: float = 0.0  # what a value loaded under that lease is good until
    hot_until: float = 0.0


class Shelf(Usage):
    """Two generations, as in one process's memory: the old one is dropped whole."""

    def __init__(
        self, cached: Cached[Any, Any], companions: Sequence[str], is_companion: bool
    ) -> None:
        super().__init__(cached.name)
        self.cached = cached
        self.holds_windows = cached.value_type is Window
        # An inbox comes with the reader; the journal covers what it may lack.
        self.follows_horizon = self.holds_windows and not is_companion
        self.young: dict[CacheKey, Slot] = {}
        self.flights: SingleFlight[Any, Any] = SingleFlight()
        self.sampled: Counter[CacheKey] = Counter()
        self._old: dict[CacheKey, Slot] = {}
        self._companions = companions
        self._capacity = cached.megabytes * 2**20 // 2
        self._weight = 0
        if not self.holds_windows:
            self._decode = msgspec.msgpack.Decoder(cached.value_type | None).decode

    def slot(self, key: CacheKey) -> Slot:
        slot = self.young.get(key)
        if slot is None:
            cache = self.cached.name
            slot = self._old.pop(key, None)
            slot = slot or Slot(cache, key, packing.name_of(cache, key), packing.spread(key))
            if self._weight > self._capacity:
                self._old, self.young, self._weight = self.young, {}, 0
            self.young[key] = slot
            self._weight += slot.weight
        return slot

    def keep(self, slot: Slot, value: Any, version: bytes, good_until: float) -> None:
        weight = _SLOT_BYTES + (0 if value is None else self.cached.weigh(value))
        self._weight += weight - slot.weight
        slot.value, slot.version, slot.good_until, slot.weight = value, version, good_until, weight
        slot.needs = self._needs(slot.key, value)
        if self._weight > self._capacity:
            self._old, self.young, self._weight = self.young, {}, 0

    def pack(self, key: CacheKey, value: Any, flavour: str) -> bytes:
        if self.holds_windows:
            return packing.pack_window(value)
        needs = [packing.name_of(*need) for need in self._needs(key, value)]
        return packing.pack_value(value, needs, flavour)

    def unpack(self, head: bytes, tail: bytes, window_size: int) -> Any:
        if self.holds_windows:
            return packing.unpack_window(head, tail, window_size)
        return self._decode(packing.payload_of(head))

    def _needs(self, key: CacheKey, value: Any) -> Sequence[tuple[str, CacheKey]]:
        if value is None:
            return ()
        return (*self.cached.needs(key, value), *((name, key) for name in self._companions))
