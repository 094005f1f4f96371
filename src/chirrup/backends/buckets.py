"""Token buckets, in a table of fixed size.

A bucket is one number: the time at which it will be full again. Taking a token moves that time on,
and the distance from now, its debt, may not pass the limit's period.
"""

import mmap
from abc import ABC, abstractmethod
from functools import cache
from hashlib import blake2b

import msgspec

from chirrup.model import clock
from chirrup.model.limits import Limit, Throttled

SLOTS = 2**17
TABLE_BYTES = SLOTS * 16 + 8
_LAST_USE = -1  # the cell after the slots
_WAYS = 8  # the slots in which one bucket may stand


class Bucket(msgspec.Struct, gc=False, eq=False):
    name: str
    size: int
    size_text: str
    period: float
    cost: float  # the milliseconds in which one token comes back
    mark: float  # tells it from the others: a whole number, kept as a float since that is quicker
    slot: int  # where it stood last

    def refusal(self, debt: float) -> Throttled:
        """Given the debt that one more token would have made."""
        return Throttled(self.name, self.size, debt - self.period)


class Buckets(ABC):
    def __init__(self, memory: mmap.mmap, salt: bytes, scale: float) -> None:
        cells = memoryview(memory)[:TABLE_BYTES].cast("d")
        self._cells = cells  # for each slot, a mark and then the time at which it is full
        self._salt = salt  # so that nobody can choose keys that crowd out a certain bucket
        self._scale = scale

    def bucket(self, limit: Limit, key: object) -> Bucket:
        named = f"{limit.name}\0{key}".encode(errors="replace")
        mark = int.from_bytes(blake2b(named, digest_size=8, key=self._salt).digest()) >> 11
        return Bucket(limit.name, *_measures(limit, self._scale), float(mark), _first_slot(mark))

    def take(self, buckets: tuple[Bucket, ...]) -> tuple[Bucket, float, float]:
        """Takes a token from each in turn, or raises `Throttled` at the first that has none.

        Returns the emptiest, its tokens and the time at which it is full. It never waits, so
        processes that take at the same moment may together take a few too many.
        """
        cells, now, fewest = self._cells, clock.now() + 0.0, 1e18
        if now < cells[_LAST_USE] - 10_000.0:  # a clock set back would lock everyone out
            cells.cast("B")[:] = bytes(TABLE_BYTES)
        cells[_LAST_USE] = now
        for bucket in buckets:
            slot = bucket.slot
            if cells[slot] != bucket.mark:
                slot = self._place(bucket)
            full_at = cells[slot + 1]
            full_at = (full_at if full_at > now else now) + bucket.cost
            left = (bucket.period + now - full_at) / bucket.cost
            if left < 0.0:
                raise bucket.refusal(full_at - now)
            cells[slot + 1] = full_at
            if left < fewest:
                emptiest, fewest, its_time = bucket, left, full_at
        return emptiest, fewest, its_time

    @abstractmethod
    async def take_exactly(self, bucket: Bucket) -> None:
        """For limits on guessing, where attempts that arrive together must all count."""

    @abstractmethod
    async def give_back(self, bucket: Bucket) -> None: ...

    def _debt(self, bucket: Bucket) -> float:
        return max(0.0, self._cells[self._place(bucket) + 1] - clock.now())

    def _set_debt(self, bucket: Bucket, debt: float) -> None:
        self._cells[self._place(bucket) + 1] = clock.now() + debt

    def _place(self, bucket: Bucket) -> int:
        """A newcomer replaces the bucket that will be full soonest, which forgives the least."""
        cells, first = self._cells, _first_slot(int(bucket.mark))
        ways: list[float] = list(cells[first : first + 2 * _WAYS])
        marks, times = ways[::2], ways[1::2]
        if bucket.mark in marks:
            slot = first + 2 * marks.index(bucket.mark)
        else:
            slot = first + 2 * times.index(min(times))
            cells[slot], cells[slot + 1] = bucket.mark, 0.0
        bucket.slot = slot
        return slot


@cache  # shared objects stay in the processor's cache, which shows at this scale
def _measures(limit: Limit, scale: float) -> tuple[int, str, float, float]:
    size = max(1, round(limit.size * scale))
    # The spare millisecond absorbs rounding, which could cost a full bucket its last token.
    return size, str(size), limit.period + 1.0, limit.period / size


def _first_slot(mark: int) -> int:
    return mark % (SLOTS // _WAYS) * 2 * _WAYS
