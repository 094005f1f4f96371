"""Counts the week of each very busy hashtag now and then, so that no request has to.

A write that would make a tally wrong cuts it back.
"""

from functools import partial

from chirrup.backends.database import Reader
from chirrup.backends.pacing import give_way
from chirrup.core import Core
from chirrup.derived.registry import job
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.tags import Tally
from chirrup.reads.tag_history import count_stretch, history_floor
from chirrup.store import tag_tallies as store

_VERY_BUSY = 300  # posts in the history
_TAGS_AT_ONCE = 200
_SETTLED = clock.MINUTE  # no post with an older id is yet to be committed


@job(every_seconds=1800)
async def tally_tags(core: Core) -> None:
    db, last, began = core.db, "", _settled_id()
    tallied: list[str] = []  # which may have been cut back since
    while tags := await store.tags_after(db, last, _TAGS_AT_ONCE, history_floor(), _VERY_BUSY):
        await give_way()
        if busy := [tag for tag, is_very_busy in tags if is_very_busy]:
            await core.write(0, partial(store.begin, tags=busy))
            tallies = {tag: await _tally(db, tag) for tag in busy}
            await core.write(0, partial(store.finish, tallies=tallies))
            tallied += busy
        last = tags[-1][0]
    await core.write(0, partial(store.delete_ending_before, id=began, spared=tallied))


async def _tally(db: Reader, tag: str) -> Tally:
    tally, last_id = Tally(history_floor(), {}), _settled_id()
    while tally.through < last_id:
        tally = await count_stretch(db, tag, tally, last_id)
        await give_way()
    return tally


def _settled_id() -> int:
    return first_id_at(clock.now() - _SETTLED)
