"""Bloom filters of account ids. An id's bits share one word, so a test is one look-up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Words = NDArray[np.uint64]

_WORD = np.dtype("<u8")
_BITS_PER_ID = 24  # a page looks in several filters, whose false positives together stay under 1%
_BIT_FIELDS = np.arange(0, 42, 6, dtype=np.uint64)[:, None]  # seven bits for each id


class Hashes(NamedTuple):
    places: Ids
    masks: Words


def places(ids: Ids) -> Ids:
    return (_mix(ids.view(np.uint64)) >> np.uint64(1)).view(np.int64)


def hashed(ids: Ids) -> Hashes:
    found = places(ids)
    bits = np.uint64(1) << (_mix(found.view(np.uint64)) >> _BIT_FIELDS & np.uint64(63))
    return Hashes(found, np.bitwise_or.reduce(bits))


def build(ids: Ids) -> bytes:
    words = np.zeros(len(ids) * _BITS_PER_ID // 64 + 1, _WORD)
    hashes = hashed(ids)
    np.bitwise_or.at(words, hashes.places % len(words), hashes.masks)
    return words.tobytes()


class Stack:
    """Filters that are tested together. Each has a top: no id that it stands for is higher."""

    def __init__(self, filters: Sequence[bytes], tops: Sequence[int]) -> None:
        self._words = np.frombuffer(b"".join(filters), _WORD)
        self._sizes = np.array([len(each) // _WORD.itemsize for each in filters], np.int64)[:, None]
        self._starts = self._sizes.cumsum(axis=0) - self._sizes
        self._tops = np.array(tops, np.int64)[:, None]

    def heads(self, hashes: Hashes) -> Ids:
        """For each account, the highest top among the filters that seem to hold it, or 0."""
        words = self._words.take(hashes.places % self._sizes + self._starts)
        found: Ids = (words & hashes.masks == hashes.masks) * self._tops
        highest: Ids = found.max(axis=0, initial=0)
        return highest


def _mix(numbers: Words) -> Words:
    numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return numbers ^ numbers >> np.uint64(32)
