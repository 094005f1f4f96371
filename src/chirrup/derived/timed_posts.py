"""Publishes scheduled posts, and announces the end of polls."""

from chirrup.actions.scheduling import post_scheduled
from chirrup.backends.database import Transaction
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.events.posts import PollClosed
from chirrup.store import polls, scheduled

_BATCH = 200


@job(every_seconds=1)
async def publish_scheduled_posts(core: Core) -> None:
    while due := await scheduled.due(core.db, clock.now(), _BATCH):
        for post in due:
            await post_scheduled(core, post)


@job(every_seconds=1)
async def close_polls(core: Core) -> None:
    async def work(tx: Transaction) -> None:
        for post_id, account_id in await polls.close(tx, ended, clock.now()):
            tx.emit(PollClosed(post_id, account_id))

    while ended := await polls.ended(core.db, clock.now(), _BATCH):
        await core.write(0, work)
