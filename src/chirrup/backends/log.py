"""The log as its consumers see it: in partitions, which the processes that consume share out."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, Protocol

from chirrup.model.events.base import Entry


class Position(NamedTuple):
    """A place in the log. Entries are read in the order of their positions."""

    transaction: int  # orders commits where ids do not; otherwise 0
    id: int


Positions = Mapping[int, Position]  # by partition
Logged = tuple[int, Position, Entry]  # an entry, after its partition and its position


class Overtaken(Exception):
    """Somebody has moved a consumer's offsets or replaced what it wrote to, so it reads again."""


def moved_past(batch: Sequence[Logged], places: Positions) -> dict[int, Position]:
    """No partition has anything more before a batch's end, so each can move there."""
    _, end, _ = batch[-1]
    return {part: max(place, end) for part, place in places.items()}


class Log(Protocol):
    async def read(self, after: Positions, limit: int) -> list[Logged]:
        """The next entries of these partitions. None will ever appear before the last returned."""

    async def oldest_unread(self, after: Positions) -> int | None:
        """The id of the entry that has waited longest, even if `read` must still hold it back."""

    async def position_before(self, id: int) -> Position:
        """A place from which `read` gives every entry with this id or a higher one."""

    async def wait(self, rings: int, seconds: float) -> int:
        """Rest until `read` may have more to give than when this last returned `rings`."""

    async def share(self) -> Set[int]:
        """Count this process among those that consume, and name the partitions that fall to it."""

    async def hold(self, parts: Set[int]) -> Set[int]:
        """Take those of these partitions that are free, let others go, and name those now held."""
