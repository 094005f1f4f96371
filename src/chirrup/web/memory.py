"""A bounded memory for pieces of HTML, each filed under all that it was made from."""

from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memory(Generic[K, V]):
    """Nothing in it can be stale, so it is never told of changes. The oldest pieces go first."""

    def __init__(self, megabytes: int) -> None:
        self._values: dict[K, V] = {}
        self._weights: OrderedDict[K, int] = OrderedDict()
        self._room = megabytes * 2**20
        self.get = self._values.get

    def keep(self, key: K, value: V, weight: int) -> V:
        self._room += self._weights.pop(key, 0) - weight
        self._values[key], self._weights[key] = value, weight
        while self._room < 0:
            oldest, freed = self._weights.popitem(last=False)
            del self._values[oldest]
            self._room += freed
        return value
