"""A window: the newest ids of one stream."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence


class Window:
    """Rising ids, and a floor. Every id of the stream above the floor is present.

    It may also hold ids that have since left the stream; policy drops those when they are read.
    """

    __slots__ = ("floor", "ids")

    def __init__(self, ids: "array[int]", floor: int) -> None:
        self.ids = ids
        self.floor = floor

    @classmethod
    def of_newest(cls, falling_ids: Sequence[int], size: int) -> "Window":
        """From a query for the newest `size + 1` ids: the extra one, if any, is the floor."""
        floor = falling_ids[size] if len(falling_ids) > size else 0
        return cls(array("q", falling_ids[:size][::-1]), floor)

    def add(self, id: int, size: int) -> None:
        """Ids may come late and more than once."""
        ids = self.ids
        position = bisect_left(ids, id)
        if id <= self.floor or (position < len(ids) and ids[position] == id):
            return
        ids.insert(position, id)
        if len(ids) > size:
            self.floor = ids.pop(0)
