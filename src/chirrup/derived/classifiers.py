"""Queues new and edited posts and profiles for the classifiers, and works through them.

Each has a queue of its own, so a broken model holds up neither the log nor another classifier.
"""

from collections.abc import Sequence
from functools import partial

from chirrup.actions.moderation.scoring import score_next
from chirrup.backends.database import Work
from chirrup.core import Core
from chirrup.derived.registry import consumer, job
from chirrup.model.events.base import Entry
from chirrup.model.ids import time_of
from chirrup.model.moderation.classifiers import Waiting
from chirrup.moderation.subjects import subjects_in
from chirrup.store.moderation import classifiers as store


@consumer("classifiers", rest_seconds=0.5, batch=4000)
async def queue_for_scoring(core: Core, entries: Sequence[Entry]) -> Work[None] | None:
    names = [each.id for each in (await store.setups(core.db)).values() if each.is_active]
    if not names:
        return None
    lanes, queued_id = core.db.partitions, entries[-1].id
    waiting = [
        Waiting(account_id, post_id, name, time_of(post_id or account_id) % lanes, 0, queued_id)
        for account_id, post_id in subjects_in(entries)
        for name in names
    ]
    return partial(store.enqueue, waiting=waiting) if waiting else None


@job(every_seconds=1, everywhere=True)
async def score_waiting(core: Core) -> None:
    lanes, is_moving = range(core.db.partitions), True
    while is_moving and (names := await store.backlogs(core.db, 1)):
        is_moving = any([await score_next(core, name, lane) for name in names for lane in lanes])
