"""Feeds the log to a consumer, a batch at a time."""

import logging
from collections.abc import Sequence

from chirrup import metrics
from chirrup.backends.database import Position, Transaction, Work
from chirrup.core import Core
from chirrup.derived.registry import Consumer
from chirrup.model import clock
from chirrup.model.errors import Unavailable
from chirrup.model.events.base import Entry
from chirrup.model.ids import time_of
from chirrup.store import log as store

BATCH = 500
_ATTEMPTS = 3

log = logging.getLogger(__name__)


async def consume(core: Core, consumer: Consumer, part: int) -> int:
    """Handles one batch, unless another process has the partition. Returns its size."""
    if not await core.db.read_log(part, await store.offset(core.db, consumer.name, part), 1):
        metrics.CONSUMER_LAG.labels(consumer.name).set(0)
        return 0
    async with core.db.claim(f"{consumer.name}-{part}") as is_claimed:
        if not is_claimed:
            return 0
        start = await store.offset(core.db, consumer.name, part)
        batch = await core.db.read_log(part, start, BATCH)
        if batch:
            lag = max(0, clock.now() - time_of(batch[0][1].id))
            metrics.CONSUMER_LAG.labels(consumer.name).set(lag / clock.SECOND)
            await _handle_or_split(core, consumer, part, start, batch)
        return len(batch)


async def _handle_or_split(
    core: Core,
    consumer: Consumer,
    part: int,
    start: Position,
    batch: Sequence[tuple[Position, Entry]],
) -> None:
    """A batch that fails is halved until the entry at fault stands alone, and that is set aside."""
    end, last_entry = batch[-1]
    for _ in range(_ATTEMPTS if len(batch) == 1 else 1):
        try:
            await core.freshness.before_read()
            effects = await consumer.handle(core, [entry for _, entry in batch])
            return await _commit(core, consumer, part, start, end, effects)
        except Unavailable:
            raise  # no fault of the entry's: the batch waits until the service is back
        except Exception as error:
            failure = error
    if len(batch) > 1:
        half = len(batch) // 2
        await _handle_or_split(core, consumer, part, start, batch[:half])
        return await _handle_or_split(core, consumer, part, batch[half - 1][0], batch[half:])

    async def set_aside(tx: Transaction) -> None:
        await store.set_aside(tx, consumer.name, last_entry, repr(failure))

    await _commit(core, consumer, part, start, end, set_aside)
    metrics.FAILED_EVENTS.labels(consumer.name).inc()
    log.error("%s set event %d aside", consumer.name, last_entry.id, exc_info=failure)
    return None


async def _commit(
    core: Core,
    consumer: Consumer,
    part: int,
    start: Position,
    end: Position,
    effects: Work[None] | None,
) -> None:
    async def work(tx: Transaction) -> None:
        if await store.move_offset(tx, consumer.name, part, start, end) and effects:
            await effects(tx)

    await core.write(0, work)
