"""The connection that a process keeps for itself, outside any transaction.

Its advisory locks are the process's claims, and end with it.
"""

import asyncio
import contextlib
import zlib
from collections.abc import AsyncIterator, Callable, Collection
from typing import Any

from chirrup.backends.postgres.connection import (
    Connection,
    Unreachable,
    connect,
    explained,
    hang_up,
)
from chirrup.model.errors import Unavailable

# The first half of a lock's key. `Transaction.lock` uses whole keys, which are a space apart.
CLAIMS, PARTITIONS, CONSUMERS = 1, 2, 3

_QUERY_SECONDS = 5
_HEARTBEAT_SECONDS = 3
_SETTINGS = {"idle_session_timeout": "15s"}  # a process that hangs loses its claims


class Session:
    def __init__(self, url: str, on_connecting: Callable[[object], None]) -> None:
        """`on_connecting` is told which server each new connection has reached."""
        self._url = url
        self._on_connecting = on_connecting
        self._connection: Connection | None = None
        self._turn = asyncio.Lock()
        self._held: set[tuple[int, int]] = set()
        self._claimed: set[int] = set()
        self._listeners: dict[str, Callable[..., None]] = {}
        self._heartbeat: asyncio.Task[None] | None = None

    def held(self, kind: int) -> set[int]:
        if self._connection is None or self._connection.is_closed():
            return set()
        return {key for held_kind, key in self._held if held_kind == kind}

    async def column(self, sql: str, *values: object) -> list[Any]:
        async with self._connected() as connection:
            return [row[0] for row in await connection.fetch(sql, *values, timeout=_QUERY_SECONDS)]

    async def listen(self, channel: str, listener: Callable[..., None]) -> None:
        if channel not in self._listeners:
            async with self._connected() as connection, asyncio.timeout(_QUERY_SECONDS):
                await connection.add_listener(channel, listener)
                self._listeners[channel] = listener

    async def take(self, kind: int, keys: Collection[int]) -> None:
        """Locks those that no other process has."""
        if missing := set(keys) - self.held(kind):
            sql = "SELECT key FROM unnest($2::int[]) AS key WHERE pg_try_advisory_lock($1, key)"
            taken = await self.column(sql, kind, missing)
            self._held.update((kind, key) for key in taken)

    async def let_go(self, kind: int, keys: Collection[int]) -> None:
        if held := self.held(kind).intersection(keys):
            self._held -= {(kind, key) for key in held}
            sql = "SELECT pg_advisory_unlock($1, key) FROM unnest($2::int[]) AS key"
            with contextlib.suppress(Unavailable):  # the locks went with the connection
                await asyncio.shield(self.column(sql, kind, held))

    @contextlib.asynccontextmanager
    async def claim(self, name: str) -> AsyncIterator[bool]:
        key = zlib.crc32(name.encode()) >> 1
        if key in self._claimed:  # PostgreSQL would grant a session its own lock again
            yield False
            return
        self._claimed.add(key)
        try:
            await self.take(CLAIMS, [key])
            yield key in self.held(CLAIMS)
        finally:
            self._claimed.discard(key)
            await self.let_go(CLAIMS, [key])

    async def close(self) -> None:
        if self._heartbeat:
            self._heartbeat.cancel()
            await asyncio.wait([self._heartbeat])
        if self._connection:
            await hang_up(self._connection)

    @contextlib.asynccontextmanager
    async def _connected(self) -> AsyncIterator[Connection]:
        async with self._turn:
            connection = self._connection
            is_new = connection is None or connection.is_closed()
            if connection is None or is_new:
                self._held.clear()
                connection = self._connection = await connect(self._url, _SETTINGS)
                self._on_connecting(connection.server)
                self._heartbeat = self._heartbeat or asyncio.create_task(self._beat())
            try:
                for channel, listener in self._listeners.items() if is_new else ():
                    await asyncio.wait_for(
                        connection.add_listener(channel, listener), _QUERY_SECONDS
                    )
                yield connection
            except asyncio.CancelledError:
                connection.terminate()  # no telling which locks it holds now
                raise
            except Exception as error:
                meaning = explained(error, connection)
                if isinstance(meaning, Unreachable):
                    connection.terminate()
                raise meaning from error.__cause__

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            with contextlib.suppress(Unavailable):
                await self.column("SELECT 1")
