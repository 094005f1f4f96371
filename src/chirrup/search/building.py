"""Builds slices from SQL: to mend the index, to merge cold slices, and to purge deleted words.

A slice is built apart while the old ones answer, and then takes from the log what happened to its
posts meanwhile. The transaction that swaps it in puts the consumer back to where that ended.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial

from msgspec.structs import replace

from chirrup.backends.database import Transaction, claim_in_turn
from chirrup.backends.log import Positions, moved_past
from chirrup.backends.pacing import give_way
from chirrup.backends.search import SearchIndex
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.ids import MAX_ID, time_of
from chirrup.model.search import Slice
from chirrup.search.analysis import expect_bulk
from chirrup.search.documents import documents_of
from chirrup.search.indexing import index_in_slice, posts_named
from chirrup.search.slices import CONSUMER, due, is_cold, new_name, note_gaps, save, spelled
from chirrup.store import log
from chirrup.store import search as store

_CLAIM = "tend_search_index"  # the job's name, which is its claim
_REPORT_SECONDS = 5
_LINGER_SECONDS = 1.0  # for those who began to search or write a slice before it was replaced
# In one piece of work, of about 2 ms. Under load, a build rests far longer between two.
_POSTS, _ENTRIES = 64, 2000

Report = Callable[[str], None]


class _Progress:
    def __init__(self, report: Report | None) -> None:
        self._report = report
        self._posts = 0
        self._reported_at = time.monotonic()

    def advance(self, posts: int, oldest_id: int) -> None:
        self._posts += posts
        if self._report and time.monotonic() > self._reported_at + _REPORT_SECONDS:
            self._reported_at = time.monotonic()
            day = clock.iso_date(time_of(oldest_id))
            self._report(f"Indexed {self._posts:,} posts for search, back to {day}")

    def finish(self) -> None:
        if self._report and self._posts:
            self._report(f"The search index is complete. Posts indexed: {self._posts:,}")


def holding_still(core: Core) -> AbstractAsyncContextManager[None]:
    """Waits until no other process is tending the index, and keeps them from it."""
    return claim_in_turn(core.db, _CLAIM)


async def complete(core: Core, index: SearchIndex, report: Report | None = None) -> None:
    """For commands: returns once the index lacks nothing."""
    expect_bulk()
    async with holding_still(core):
        await tend(core, index, report)


async def tend(core: Core, index: SearchIndex, report: Report | None) -> None:
    """Does all that is due. The caller holds the claim."""
    progress = _Progress(report)
    while slices := await store.slices(core.db):
        found = await index.sizes()
        unlisted = found.keys() - {each.name for each in slices}
        if any(found[name] for name in unlisted):
            await asyncio.sleep(_LINGER_SECONDS)
        for name in unlisted:
            await index.drop(name)
        sizes = {name: size for name, size in found.items() if size is not None}
        if lost := [each for each in slices if not (each.gaps or each.name in sizes)]:
            for each in lost:
                await core.write(
                    0, partial(note_gaps, first_id=each.first_id, last_id=each.first_id)
                )
        elif (
            not slices[0].gaps
            and sizes[slices[0].name] >= index.small_slice
            and (await _start_next(core, index, slices[0]))
        ):
            continue
        elif old := due(slices, sizes, index):
            usual = (
                index.large_slice if is_cold(slices, slices.index(old[0])) else index.small_slice
            )
            await _replace(core, index, old, usual if old[0].gaps else MAX_ID, progress)
        else:
            break
    progress.finish()


async def _start_next(core: Core, index: SearchIndex, head: Slice) -> bool:
    name = new_name()
    await index.create(name)

    async def work(tx: Transaction) -> bool:
        is_unchanged = not (await store.locked_slices(tx))[0].gaps
        first_id = await store.newest_post_id(tx) + 1
        if is_started := is_unchanged and first_id > head.first_id:
            await save(tx, Slice(first_id, name))
        return is_started

    return await core.write(0, work)


async def _replace(
    core: Core, index: SearchIndex, old: Sequence[Slice], most: int, progress: _Progress
) -> None:
    """Puts one slice in the place of these, or of their newest `most` posts."""
    started_at = await log.offsets(core.db, [CONSUMER])
    new = await _build(
        core, index, Slice(old[-1].first_id, new_name(), below=old[0].below), most, progress
    )
    new, offsets = await _catch_up(core, index, new, started_at)

    async def work(tx: Transaction) -> None:
        gaps = {each.name: each.gaps for each in await store.locked_slices(tx)}
        has_missed_some = any(gaps.get(each.name) != each.gaps for each in old)
        await store.delete_slices(tx, new.first_id, new.below)
        await save(tx, replace(new, gaps=new.gaps or int(has_missed_some)))
        await log.rewind_offsets(tx, CONSUMER, offsets)

    await core.write(0, work)


async def _catch_up(
    core: Core, index: SearchIndex, new: Slice, offsets: Positions
) -> tuple[Slice, Positions]:
    """The consumer would do this by indexing every recent post again, and all at once."""
    ids: set[int] = set()
    has_leftovers = False
    while await _has_consumer_passed(core, offsets) and (
        batch := await core.db.log.read(offsets, _ENTRIES)
    ):
        offsets = moved_past(batch, offsets)
        for id, has_changed in posts_named([entry for *_, entry in batch]).items():
            if new.first_id <= id < new.below:
                ids.add(id)
                has_leftovers |= has_changed
        if len(batch) < _ENTRIES:
            break
        await give_way()
    if ids:
        new = (await index_in_slice(core, index, new, sorted(ids), has_leftovers)).noted_in(new)
    return new, offsets


async def _has_consumer_passed(core: Core, offsets: Positions) -> bool:
    reached = await log.offsets(core.db, [CONSUMER])
    return any(reached[part] > place for part, place in offsets.items())


async def _build(
    core: Core, index: SearchIndex, new: Slice, most: int, progress: _Progress
) -> Slice:
    await index.create(new.name)
    languages: set[str] = set()
    below, left = new.below, most
    async with index.writing(new.name) as writer:
        while left and (
            rows := await store.newest_posts(core.db, new.first_id, below, min(_POSTS, left))
        ):
            await writer.write(documents_of(rows, languages))
            below, left = rows[-1][0], left - len(rows)
            progress.advance(len(rows), below)
            await give_way()
    has_older = not left and await store.newest_posts(core.db, new.first_id, below, 1)
    return replace(new, first_id=below if has_older else new.first_id, languages=spelled(languages))
