"""Texts as hashed character n-grams. No vocabulary is kept, so a model holds nobody's words."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

_BITS = 18
BUCKETS = 2**_BITS
_LONGEST = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def counted(text: str) -> tuple[NDArray[np.intp], Floats]:
    """The buckets of the n-grams, and their damped counts. There is always at least one."""
    letters = np.frombuffer(f" {text.casefold()} ".encode("utf-32-le"), np.uint32)
    hashes = [letters * _MIXER]
    for n in range(1, _LONGEST):
        before = hashes[-1][:-1]
        hashes.append(((before ^ (before >> 29)) + letters[n:]) * _MIXER)
    buckets, counts = np.unique(np.concatenate(hashes) >> (64 - _BITS), return_counts=True)
    return buckets.astype(np.intp), 1 + np.log(counts, dtype=np.float32)


def weighted(text: str, rarity: Floats) -> tuple[NDArray[np.intp], Floats]:
    """TF-IDF, of length one."""
    buckets, counts = counted(text)
    values = counts * rarity[buckets]
    return buckets, values / np.sqrt(values @ values)


def rarity_in(texts: Sequence[str]) -> Floats:
    seen = np.ones(BUCKETS, np.float32)
    for text in texts:
        seen[counted(text)[0]] += 1
    rarity: Floats = 1 + np.log((1 + len(texts)) / seen)
    return rarity


class Sparse:
    """A row for each text, with the two products that fitting needs."""

    __array_ufunc__ = None  # or NumPy would try `vector @ rows` itself

    def __init__(self, rows: Sequence[tuple[NDArray[np.intp], Floats]]) -> None:
        self.shape = len(rows), BUCKETS
        self._lengths = np.array([len(buckets) for buckets, _ in rows])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._buckets = np.concatenate([buckets for buckets, _ in rows])
        self._values = np.concatenate([values for _, values in rows])

    @classmethod
    def of(cls, texts: Sequence[str], rarity: Floats) -> Self:
        return cls([weighted(text, rarity) for text in texts])

    def __matmul__(self, weights: Floats) -> Floats:
        sums: Floats = np.add.reduceat(weights[self._buckets] * self._values, self._starts)
        return sums

    def __rmatmul__(self, by_row: Floats) -> Floats:
        spread = np.repeat(by_row, self._lengths) * self._values
        return np.bincount(self._buckets, spread, BUCKETS).astype(np.float32)
