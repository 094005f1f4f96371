"""The log in SQLite: one partition, in the order of its ids."""

from collections.abc import Set
from contextlib import AsyncExitStack

from chirrup.backends.database import Database
from chirrup.backends.log import Logged, Position, Positions
from chirrup.backends.sqlite.tail import LogTail

_ONLY_PART = frozenset({0})


class SqliteLog:
    def __init__(self, db: Database, tail: LogTail) -> None:
        self._tail = tail
        self._db = db
        self._claim = AsyncExitStack()
        self._is_held = False

    async def read(self, after: Positions, limit: int) -> list[Logged]:
        return [(0, *each) for each in self._tail.read(after[0].id, limit)]

    async def oldest_unread(self, after: Positions) -> int | None:
        sql = "SELECT MIN(id) FROM events WHERE id > $1"
        ids: list[int | None] = await self._db.column(sql, after[0].id)
        return ids[0]

    async def position_before(self, id: int) -> Position:
        return Position(0, max(0, id - 1))

    async def wait(self, rings: int, seconds: float) -> int:
        """Looking costs no more than listening would."""
        return rings

    async def share(self) -> Set[int]:
        return _ONLY_PART

    async def hold(self, parts: Set[int]) -> Set[int]:
        if not (parts and self._is_held):
            await self._claim.aclose()
            self._is_held = bool(parts) and await self._claim.enter_async_context(
                self._db.claim("log")
            )
        return _ONLY_PART if self._is_held else frozenset()
