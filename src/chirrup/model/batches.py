"""Cuts long work into pieces. Python 3.11 has no `itertools.batched`."""

from collections.abc import Iterator
from typing import Protocol, Self, TypeVar


class _Sliceable(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, part: slice, /) -> Self: ...


S = TypeVar("S", bound=_Sliceable)


def in_batches(items: S, size: int) -> Iterator[S]:
    """Slices, so that those of an array are arrays."""
    return (items[start : start + size] for start in range(0, len(items), size))
