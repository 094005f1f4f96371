"""The log in PostgreSQL, where writes commit in another order than they begin.

Entries are read in the order of their transaction ids, and only below the oldest transaction
that is still open: every one of those has ended, so nothing can appear behind a reader.
"""

import asyncio
import contextlib
import zlib
from collections.abc import Set

from chirrup.backends.log import Logged, Position, Positions
from chirrup.backends.postgres.pool import Pool
from chirrup.backends.postgres.session import CONSUMERS, PARTITIONS, Session
from chirrup.model import clock
from chirrup.model.errors import Unavailable
from chirrup.model.events.base import Entry
from chirrup.model.ids import time_of

PARTS = 16

_CHANNEL = "chirrup_log"
_RING_SECONDS = 0.005  # a busy process rings once for all its commits in this time
_LONGEST_REMINDER_SECONDS = 0.2

_HORIZON = "pg_snapshot_xmin(pg_current_snapshot())::text::bigint"
_NEXT = """
    FROM unnest($1::smallint[], $2::bigint[], $3::bigint[]) AS place (part, transaction_id, id),
    LATERAL (
        SELECT part, transaction_id, id, body FROM events
        WHERE part = place.part AND transaction_id > 0
        AND (transaction_id, id) > (place.transaction_id, place.id)
        ORDER BY transaction_id, id LIMIT {}
    ) AS next
"""
_READ = f"""
    SELECT next.*, next.transaction_id < (SELECT {_HORIZON} + $5) {_NEXT.format("$4")}
    ORDER BY next.transaction_id, next.id LIMIT $4
"""
_OLDEST_UNREAD = f"SELECT MIN(next.id) {_NEXT.format(1)}"
_RECORD_ORIGIN = """
    INSERT INTO log_origins (identity, base) SELECT $1, GREATEST(0,
        (SELECT MAX(transaction_id) FROM events), (SELECT MAX(transaction_id) FROM offsets))
    ON CONFLICT DO NOTHING
"""
_MEMBERS = f"""
    SELECT pid = pg_backend_pid() FROM pg_locks
    WHERE locktype = 'advisory' AND classid = {CONSUMERS} AND objsubid = 2
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    ORDER BY pid
"""


def part_of(account_id: int) -> int:
    """By a hash, as the low bits of most ids are zero."""
    return zlib.crc32(account_id.to_bytes(8)) % PARTS


class PostgresLog:
    def __init__(self, pool: Pool, session: Session) -> None:
        self.base = 0  # added to PostgreSQL's transaction ids
        self._pool = pool
        self._session = session
        self._must_ring = False
        self._ringing: asyncio.Task[None] | None = None
        self._bell = asyncio.Event()  # replaced each time that it rings
        self._rings = 0
        self._reminder: asyncio.TimerHandle | None = None

    async def start(self, identity: str) -> None:
        sql = "SELECT base FROM log_origins WHERE identity = $1"
        while not (bases := await self._pool.column(sql, identity)):
            await self._pool.column(_RECORD_ORIGIN, identity)
        [self.base] = bases

    async def read(self, after: Positions, limit: int) -> list[Logged]:
        rows = await self._pool.fetch(_READ, *_columns(after), limit, self.base)
        if held_back := next((id for _, _, id, _, is_settled in rows if not is_settled), None):
            self._look_again_for(held_back)
        return [
            (part, Position(transaction, id), Entry.decode(id, body))
            for part, transaction, id, body, is_settled in rows
            if is_settled
        ]

    async def oldest_unread(self, after: Positions) -> int | None:
        ids: list[int | None] = await self._pool.column(_OLDEST_UNREAD, *_columns(after))
        return ids[0]

    async def position_before(self, id: int) -> Position:
        [transaction] = await self._pool.column(
            f"SELECT LEAST(MIN(transaction_id), {_HORIZON} + $2) FROM events WHERE id >= $1",
            id,
            self.base,
        )
        return Position(transaction, 0)

    async def wait(self, rings: int, seconds: float) -> int:
        await self._session.listen(_CHANNEL, self._hear)
        if rings == self._rings:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._bell.wait()
        return self._rings

    async def share(self) -> Set[int]:
        if not self._session.held(CONSUMERS):
            await self._session.take(
                CONSUMERS, await self._session.column("SELECT pg_backend_pid()")
            )
        members = await self._session.column(_MEMBERS)
        return {part for part in range(PARTS) if members and members[part % len(members)]}

    async def hold(self, parts: Set[int]) -> Set[int]:
        await self._session.let_go(PARTITIONS, self._session.held(PARTITIONS) - parts)
        await self._session.take(PARTITIONS, parts)
        return self._session.held(PARTITIONS)

    def ring(self) -> None:
        """Tells the consumers of a commit. NOTIFY inside it would make all commits take turns."""
        self._must_ring = True
        if self._ringing is None:
            self._ringing = asyncio.create_task(self._keep_ringing())

    async def close(self) -> None:
        if self._ringing:
            await self._ringing

    async def _keep_ringing(self) -> None:
        try:
            while self._must_ring:
                self._must_ring = False
                with contextlib.suppress(Unavailable):  # consumers also look by themselves
                    await self._session.column(f"NOTIFY {_CHANNEL}")
                await asyncio.sleep(_RING_SECONDS)
        finally:
            self._ringing = None

    def _look_again_for(self, id: int) -> None:
        """The transaction in its way may end with no ring. The longer it lasts, the less haste."""
        waited = (clock.now() - time_of(id)) / clock.SECOND
        if self._reminder:
            self._reminder.cancel()
        seconds = min(max(waited / 2, _RING_SECONDS), _LONGEST_REMINDER_SECONDS)
        self._reminder = asyncio.get_running_loop().call_later(seconds, self._hear)

    def _hear(self, *notice: object) -> None:
        self._rings += 1
        self._bell.set()
        self._bell = asyncio.Event()


def _columns(after: Positions) -> tuple[list[int], list[int], list[int]]:
    places = after.values()
    return list(after), [place.transaction for place in places], [place.id for place in places]
