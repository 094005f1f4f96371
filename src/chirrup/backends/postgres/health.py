"""What PostgreSQL says of itself."""

import asyncio
import time
from typing import NamedTuple

from chirrup.backends.database import Reader
from chirrup.backends.postgres.pool import Pool
from chirrup.backends.postgres.replicas import IDENTITY, REPLAYED
from chirrup.backends.postgres.session import CONSUMERS
from chirrup.model import clock

_LOOK_SECONDS = 0.1


class State(NamedTuple):
    version: int
    bytes: int
    is_read_only: bool
    is_durable: bool
    connections: int
    most_connections: int
    clock_error: int  # milliseconds
    longest_write_seconds: int
    workers: int


async def state_of(db: Reader) -> State:
    await db.fetch("SELECT 1")  # so that connecting is not taken for the clock's error
    [row] = await db.fetch(
        f"""SELECT current_setting('server_version_num')::int / 10000,
        pg_database_size(current_database()),
        current_setting('transaction_read_only') = 'on',
        current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off',
        (SELECT SUM(numbackends) FROM pg_stat_database),
        current_setting('max_connections')::int,
        (extract(epoch FROM now()) * 1000)::bigint - $1,
        (SELECT COALESCE(extract(epoch FROM now() - MIN(xact_start)), 0)::bigint
            FROM pg_stat_activity WHERE backend_xid IS NOT NULL),
        (SELECT COUNT(*) FROM pg_locks
            WHERE locktype = 'advisory' AND classid = {CONSUMERS} AND objsubid = 2
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))""",
        clock.now(),
    )
    return State(*row)


async def bytes_behind(primary: Reader, url: str, patience_seconds: float) -> int | None:
    """What it still lacks, after a wait, of what was written before. None if it is no replica."""
    [(identity, written)] = await primary.fetch(f"SELECT {IDENTITY}, pg_current_wal_flush_lsn()")
    replica, deadline = Pool(url, 1), time.monotonic() + patience_seconds
    try:
        while places := await replica.column(REPLAYED, identity):
            if places[0] >= written or time.monotonic() > deadline:
                return int(max(0, written - places[0]))
            await asyncio.sleep(_LOOK_SECONDS)
        return None
    finally:
        await replica.close()
