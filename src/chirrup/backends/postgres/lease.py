"""The worker number in this process's ids.

A lease is a stretch of id time: its holder may commit ids up to `reserved_until`, and the next
holder starts above that. So no id is made twice, whatever any clock does and whoever restarts.
"""

import asyncio
import contextlib
import secrets

from chirrup.backends.postgres.session import Session
from chirrup.model import clock
from chirrup.model.errors import Unavailable
from chirrup.model.ids import IMPORT_WORKER, Snowflakes, first_id_at, time_of

SPAN = clock.MINUTE

# Number 0 is an embedded server's, whose ids may have been copied in.
_TAKE = f"""
    INSERT INTO worker_leases AS lease (number, holder, reserved_until)
    SELECT free, $1, $3 FROM generate_series(1, {IMPORT_WORKER - 1}) AS free
    WHERE free NOT IN (SELECT number FROM worker_leases WHERE reserved_until >= $2)
    ORDER BY free LIMIT 1
    ON CONFLICT (number) DO UPDATE SET holder = $1, reserved_until = $3
    WHERE lease.reserved_until < $2
    RETURNING number
"""
_MOVE_END = "UPDATE worker_leases SET reserved_until = $2 WHERE holder = $1 RETURNING number"
_ATTEMPTS = 100  # each loss means that another process got a number


class Lease:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._renewal: asyncio.Task[None] | None = None
        self._holder = 0
        self._reserved_until = 0
        self.ids = Snowflakes(0)  # replaced whenever the number changes

    @property
    def is_due(self) -> bool:
        return self._moment() > self._reserved_until - SPAN // 2

    async def covers(self, ids: Snowflakes) -> bool:
        """Whether the ids made so far by this maker may be committed."""
        if time_of(ids.last) > self._reserved_until:
            await self.renew()
        return ids is self.ids

    async def renew(self) -> None:
        """All who ask share one attempt, or each would wait in turn for a server that hangs."""
        while self.is_due:
            if self._renewal is None or self._renewal.done():
                self._renewal = asyncio.create_task(self._extend())
            await asyncio.shield(self._renewal)

    async def end(self) -> None:
        """Frees the number at once, where it would otherwise stay reserved for a minute."""
        if self._renewal:
            await asyncio.wait([self._renewal])
        if self._holder:
            self._reserved_until = 0
            with contextlib.suppress(Unavailable):
                await self._session.column(_MOVE_END, self._holder, time_of(self.ids.last))

    async def _extend(self) -> None:
        until = self._moment() + SPAN
        if not await self._session.column(_MOVE_END, self._holder, until):
            await self._take(until)
        self._reserved_until = until

    async def _take(self, until: int) -> None:
        start, holder = until - SPAN, secrets.randbits(62) + 1
        for _ in range(_ATTEMPTS):
            for number in await self._session.column(_TAKE, holder, start, until):
                ids = Snowflakes(number)
                ids.advance_past(max(first_id_at(start) - 1, self.ids.last))
                self.ids, self._holder = ids, holder
                return
        raise Unavailable(f"All {IMPORT_WORKER - 1} worker numbers are taken")

    def _moment(self) -> int:
        return max(clock.now(), time_of(self.ids.last))
