"""A pool of connections. The driver's own costs a task and a query for each loan."""

import asyncio
import time
from typing import Any
from weakref import WeakSet

from chirrup.backends.database import Respelled, Row
from chirrup.backends.postgres.connection import (
    Connection,
    Unreachable,
    connect,
    explained,
    hang_up,
)
from chirrup.model.errors import Unavailable

WAIT_SECONDS = 3.0  # for a connection, before the request is refused
_SLOW_WAIT_SECONDS = 0.25
_SATURATED_SECONDS = 1.0  # how long one slow wait counts


class Pool:
    """Connects on demand, so it recovers by itself when the server comes back."""

    def __init__(self, url: str, size: int) -> None:
        self.url = url
        self.query_seconds: float | None = None
        self._idle: list[Connection] = []
        self._opened: WeakSet[Connection] = WeakSet()
        self._loans = asyncio.Semaphore(size)
        self._waiting: dict[object, float] = {}  # since when, oldest first
        self._saturated_until = 0.0
        self._closing: set[asyncio.Task[None]] = set()
        self._is_closed = False

    @property
    def is_saturated(self) -> bool:
        """Whether queries are waiting long for a connection, or just were."""
        now = time.monotonic()
        waiting_since = next(iter(self._waiting.values()), now)
        return now < self._saturated_until or now - waiting_since > _SLOW_WAIT_SECONDS

    async def fetch(self, sql: str, *values: object) -> list[Row]:
        return list(map(tuple, await self._read(sql, values)))

    async def column(self, sql: str, *values: object) -> list[Any]:
        return [record[0] for record in await self._read(sql, values)]

    async def borrow(self) -> Connection:
        if self._loans.locked():
            await self._wait_in_line()
        else:
            await self._loans.acquire()
        while self._idle:
            if not (connection := self._idle.pop()).is_closed():
                return connection
        try:
            connection = await connect(self.url)
        except BaseException:
            self._loans.release()
            raise
        self._opened.add(connection)
        return connection

    def give_back(self, connection: Connection, *, is_sound: bool) -> None:
        if is_sound and not self._is_closed:
            self._idle.append(connection)
        else:
            task = asyncio.create_task(hang_up(connection))
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)
        self._loans.release()

    def keep_only(self, server: object) -> None:
        """A server that was replaced may never answer, and each query would wait out its time."""
        for connection in list(self._opened):
            if connection.server != server:
                connection.terminate()

    async def close(self) -> None:
        self._is_closed = True
        idle, self._idle = self._idle, []
        await asyncio.gather(*map(hang_up, idle), *self._closing)

    async def _read(self, sql: str, values: tuple[object, ...]) -> list[Any]:
        if type(sql) is Respelled:
            sql = sql.for_postgres
        connection = await self.borrow()
        is_sound = False
        try:
            records = await connection.fetch(sql, *values, timeout=self.query_seconds)
            is_sound = True
            return records
        except Exception as error:
            meaning = explained(error, connection)
            is_sound = not isinstance(meaning, Unreachable)
            raise meaning from error.__cause__
        finally:
            self.give_back(connection, is_sound=is_sound)

    async def _wait_in_line(self) -> None:
        place = object()
        since = self._waiting[place] = time.monotonic()
        try:
            async with asyncio.timeout(self.query_seconds and WAIT_SECONDS):
                await self._loans.acquire()
        except TimeoutError:
            raise Unavailable("The database is too busy. Try again in a moment.") from None
        finally:
            del self._waiting[place]
            if (now := time.monotonic()) - since > _SLOW_WAIT_SECONDS:
                self._saturated_until = now + _SATURATED_SECONDS
