"""Finds the keys that all processes together read most, so that each can hold them for a moment."""

from collections import defaultdict
from collections.abc import Mapping
from time import monotonic

from chirrup import metrics
from chirrup.backends.valkey.shelves import Shelf
from chirrup.backends.valkey.trust import Trust

SAMPLED = 1 / 8  # of all reads
HOT_RATE = 1000  # reads a second
_LEAST_OWN_RATE = 40  # below this, a hold would end before this process read the key again
_HOT_SECONDS = 3


class HotKeys:
    def __init__(self, trust: Trust, shelves: Mapping[str, Shelf]) -> None:
        self._trust = trust
        self._shelves = shelves
        self._counting_since = monotonic()

    async def tend(self) -> None:
        now = monotonic()
        seconds = now - self._counting_since
        if seconds < 1:
            return
        self._counting_since = now
        shards = self._trust.shards
        busy = defaultdict(list)
        for shelf in self._shelves.values():
            for key, samples in shelf.sampled.items():
                if (rate := round(samples / SAMPLED / seconds)) >= _LEAST_OWN_RATE:
                    slot = shelf.slot(key)
                    busy[shards[slot.spread % len(shards)]].append((slot, rate))
            shelf.sampled.clear()
        hot = 0
        for shard, found in busy.items():
            if shard.is_readable:
                names, rates = [slot.name for slot, _ in found], [rate for _, rate in found]
                totals = await shard.call("tally", names, rates)
                for (slot, _), total in zip(found, totals or (), strict=False):
                    if total > HOT_RATE:
                        slot.hot_until = now + _HOT_SECONDS
                        hot += 1
        metrics.HOT_KEYS.set(hot)
