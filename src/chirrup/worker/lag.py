"""How far behind the consumers are, as any process can tell."""

from chirrup.backends.database import Database
from chirrup.model import clock
from chirrup.model.ids import time_of
from chirrup.store import log as store


async def oldest_unhandled(db: Database, *consumers: str) -> int | None:
    """The id of the entry that has waited longest for any of these consumers."""
    return await db.log.oldest_unread(await store.offsets(db, consumers))


async def lag_seconds(db: Database, consumer: str) -> float:
    """The age of the oldest entry that it has yet to handle, in any partition."""
    id = await oldest_unhandled(db, consumer)
    return max(0, clock.now() - time_of(id)) / clock.SECOND if id else 0.0
