"""Counts accounts and posts now and then, so that no request has to."""

import asyncio

from chirrup.backends.database import Reader, Transaction
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.counters import Counter
from chirrup.model.ids import time_of
from chirrup.model.site import WEEK, Census, Week
from chirrup.reads.site import CENSUS
from chirrup.store import counts
from chirrup.store import site as store

_WEEKS = 12
_ACTIVE_WEEKS = 5  # this one so far, and four whole ones
_A_MONDAY = 4 * clock.DAY
# Few accounts at a time, with pauses, so that no request waits behind the count.
_BATCH = 100
_PAUSE_SECONDS = 0.05
_REST_PER_WORK = 200  # the larger the server, the more rarely it is counted


@job(every_seconds=10)
async def take_census(core: Core) -> None:
    started = clock.now()
    last = await core.load_one(CENSUS, 0)
    if last and started < last.due_at:
        return
    census = await _count(core.db.replica, started)
    rest = (clock.now() - started) * _REST_PER_WORK
    census.due_at = started + min(max(rest, clock.MINUTE), clock.DAY)

    async def work(tx: Transaction) -> None:
        await store.save_census(tx, census)
        tx.expire(CENSUS, 0)

    await core.write(0, work)


async def _count(db: Reader, now: int) -> Census:
    since = now - (now - _A_MONDAY) % WEEK - (_WEEKS - 1) * WEEK
    weeks = {number: Week(since + number * WEEK) for number in reversed(range(_WEEKS))}
    census = Census(weeks=list(weeks.values()))
    ids = [0]
    while ids := await store.active_accounts_after(db, ids[-1], _BATCH):
        counted = await counts.of(db, ids)
        census.accounts += len(ids)
        for id in ids:
            census.posts += counted.get((id, Counter.POSTS), 0)
            if week := weeks.get((time_of(id) - since) // WEEK):
                week.sign_ups += 1
        posted = await store.posts_by_week(db, ids, since)
        for number, _, posts in posted:
            if week := weeks.get(number):
                week.posts += posts
                week.authors += 1
        active = {id for number, id, _ in posted if number >= _WEEKS - _ACTIVE_WEEKS}
        census.active_month += len(active)
        if len(ids) == _BATCH:
            await asyncio.sleep(_PAUSE_SECONDS)
    return census
