"""Sends reads that may lag to a replica that is keeping up, or else to the primary."""

import asyncio
import contextlib
import itertools
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import asyncpg

from chirrup.backends.database import MOST_REPLICA_LAG, Row
from chirrup.backends.postgres.pool import Pool
from chirrup.model.errors import Unavailable

_CHECK_SECONDS = MOST_REPLICA_LAG / 4
_QUERY_SECONDS = 2.0  # then the primary is asked
# A replica cancels a query that stands in the way of its replay.
_PASSED_OVER = (Unavailable, asyncpg.TransactionRollbackError)

# The table's own number tells when a dump has been restored over the same database.
IDENTITY = """(
    SELECT left(md5(concat_ws(':', system_identifier, oid, to_regclass('events')::oid)), 12)
    FROM pg_control_system(), pg_database WHERE datname = current_database())"""
# No row from a replica of some other database, nor from one that was promoted.
REPLAYED = f"SELECT pg_last_wal_replay_lsn() WHERE pg_is_in_recovery() AND {IDENTITY} = $1"


class _Replica:
    def __init__(self, pool: Pool) -> None:
        pool.query_seconds = _QUERY_SECONDS
        self.pool = pool
        self.has_all_until = float("-inf")  # it has every commit before this moment


class Replicas:
    def __init__(self, primary: Pool, pools: Sequence[Pool]) -> None:
        self._primary = primary
        self._replicas = [_Replica(pool) for pool in pools]
        self._turns = itertools.count()
        self._watching: list[asyncio.Task[None]] = []

    def start(self, identity: str) -> None:
        self._watching = [
            asyncio.create_task(self._watch(replica, identity)) for replica in self._replicas
        ]

    async def fetch(self, sql: str, *values: object) -> list[Row]:
        oldest_allowed = time.monotonic() - MOST_REPLICA_LAG
        if fit := [each for each in self._replicas if each.has_all_until > oldest_allowed]:
            replica = fit[next(self._turns) % len(fit)]
            try:
                return await replica.pool.fetch(sql, *values)
            except _PASSED_OVER:
                replica.has_all_until = float("-inf")
        return await self._primary.fetch(sql, *values)

    async def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in await self.fetch(sql, *values)]

    async def close(self) -> None:
        for task in self._watching:
            task.cancel()
        await asyncio.gather(*self._watching, return_exceptions=True)
        await asyncio.gather(*(replica.pool.close() for replica in self._replicas))

    async def _watch(self, replica: _Replica, identity: str) -> None:
        """Compares places in the write-ahead log, so an idle primary or a wrong clock is no lag."""
        written: deque[tuple[float, int]] = deque(maxlen=4)
        while True:
            with contextlib.suppress(*_PASSED_OVER, asyncpg.PostgresError):
                moment = time.monotonic()
                [place] = await self._primary.column("SELECT pg_current_wal_flush_lsn()")
                written.append((moment, place))
                for replayed in await replica.pool.column(REPLAYED, identity):
                    reached = [moment for moment, place in written if place <= replayed]
                    replica.has_all_until = max(reached, default=replica.has_all_until)
            await asyncio.sleep(_CHECK_SECONDS)
