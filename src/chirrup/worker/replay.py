"""Has a consumer handle events again."""

from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.derived.registry import Consumer
from chirrup.model.errors import Unavailable
from chirrup.model.events.base import Entry
from chirrup.model.ids import first_id_at
from chirrup.store import log as store

_BATCH = 100


async def rewind(core: Core, consumer: str, moment: int) -> None:
    """Whichever processes run the consumer then go over what has happened since that moment."""
    place = await core.db.log.position_before(first_id_at(max(0, moment)))
    places = dict.fromkeys(range(core.db.partitions), place)
    await core.write(0, lambda tx: store.rewind_offsets(tx, consumer, places))


async def retry(core: Core, consumer: Consumer) -> tuple[int, int]:
    """Tries the events that it set aside. Returns how many went through, and how many did not."""
    outcomes = []
    above = 0
    while entries := await store.failed_entries(core.db, consumer.name, above, _BATCH):
        outcomes += [await _retry_one(core, consumer, entry) for entry in entries]
        above = entries[-1].id
    return outcomes.count(True), outcomes.count(False)


async def _retry_one(core: Core, consumer: Consumer, entry: Entry) -> bool:
    async def work(tx: Transaction) -> None:
        if await store.forget_failure(tx, consumer.name, entry.id) and effects:
            await effects(tx)

    try:
        await core.freshness.before_read()
        effects = await consumer.handle(core, [entry])
        await core.write(0, work)
    except Unavailable:
        raise
    except Exception as error:
        reason = repr(error)
        await core.write(0, lambda tx: store.set_aside(tx, consumer.name, entry, reason))
        return False
    return True
