"""Drops old events, but never one that a consumer still needs."""

from collections.abc import Sequence

from chirrup.core import Core
from chirrup.derived.registry import Consumer
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.store import log as store

RETENTION = 7 * clock.DAY
_BATCH = 2000
_LATEST_COMMIT = clock.HOUR  # how far behind its id an entry can come in the log's order


async def prune_log(core: Core, consumers: Sequence[Consumer]) -> None:
    below = first_id_at(clock.now() - RETENTION)
    for consumer in consumers:
        for part in range(core.db.partitions):
            offset = await store.offset(core.db, consumer.name, part)
            for _, next_entry in await core.db.read_log(part, offset, 1):
                below = min(below, next_entry.id - first_id_at(_LATEST_COMMIT))
    while await core.write(0, lambda tx: store.prune(tx, below, _BATCH)) == _BATCH:
        pass
