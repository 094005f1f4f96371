"""Drops old events, but never one that a consumer still needs."""

from collections.abc import Sequence

from chirrup.core import Core
from chirrup.derived.registry import Consumer
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.store import log as store
from chirrup.worker.lag import oldest_unhandled

RETENTION = 7 * clock.DAY
_BATCH = 2000
_LATEST_COMMIT = clock.HOUR  # how far behind its id an entry can come in the log's order


async def prune_log(core: Core, consumers: Sequence[Consumer]) -> None:
    below = first_id_at(clock.now() - RETENTION)
    if needed := await oldest_unhandled(core.db, *(each.name for each in consumers)):
        below = min(below, needed - first_id_at(_LATEST_COMMIT))
    while await core.write(0, lambda tx: store.prune(tx, below, _BATCH)) == _BATCH:
        pass
