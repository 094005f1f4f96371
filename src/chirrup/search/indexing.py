"""Brings the posts that the log names up to date in their slices."""

import asyncio
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from chirrup.backends.database import Transaction, Work
from chirrup.backends.log import Overtaken
from chirrup.backends.search import Damaged, SearchIndex
from chirrup.core import Core
from chirrup.model import clock
from chirrup.model.batches import in_batches
from chirrup.model.events.base import Entry
from chirrup.model.events.imports import Imported
from chirrup.model.events.moderation import Reinstated, Withheld
from chirrup.model.events.posts import Deleted, Edited, Posted
from chirrup.model.search import Slice
from chirrup.search.documents import CHUNK, documents_of
from chirrup.search.slices import PURGE_DELAY, new_name, note_gaps, save, spelled
from chirrup.store import search as store


class Written(NamedTuple):
    slice: Slice
    newest_id: int
    languages: set[str]
    has_leftovers: bool  # words that a post no longer has
    is_damaged: bool

    def noted_in(self, before: Slice) -> Slice:
        purge_at = clock.now() + PURGE_DELAY if self.has_leftovers else None
        return replace(
            before,
            languages=spelled(self.languages.union(before.languages.split())),
            gaps=before.gaps or int(self.is_damaged),
            purge_at=before.purge_at or purge_at,
        )


def posts_named(entries: Sequence[Entry]) -> dict[int, bool]:
    """Each post's id, and whether it was edited or deleted."""
    named = {}
    for entry in entries:
        for event in entry.events:
            if type(event) is Posted:
                if not event.boost_of_id:
                    named[event.post_id] = False
            elif type(event) is Edited or (type(event) is Deleted and not event.boost_of_id):
                named[event.post_id] = True
            elif type(event) is Imported:
                named |= dict.fromkeys(event.post_ids, False)
            elif type(event) is Withheld:
                named.setdefault(event.was.post_id, False)
            elif type(event) is Reinstated:
                named.setdefault(event.post_id, False)
    return named


async def index_posts(core: Core, named: dict[int, bool]) -> Work[None] | None:
    """As SQL has them now, so it can be repeated. The work must commit with the log's offset."""
    slices, index = await store.slices(core.db), core.search_index
    if index is None:  # an engine that is added later will know to start from SQL
        return None if slices and all(each.gaps for each in slices) else note_gaps
    ids = sorted(named)
    written = []
    for each in slices or await _begin(core, index):
        if own := ids[bisect_left(ids, each.first_id) : bisect_left(ids, each.below)]:
            written.append(await index_in_slice(core, index, each, own, any(map(named.get, own))))
    return partial(_record, written)


async def _begin(core: Core, index: SearchIndex) -> list[Slice]:
    first = Slice(0, new_name())
    await index.create(first.name)

    async def work(tx: Transaction) -> None:
        if not await store.locked_slices(tx):
            await save(tx, first)

    await core.write(0, work)
    return await store.slices(core.db)


async def index_in_slice(
    core: Core, index: SearchIndex, slice: Slice, ids: list[int], has_leftovers: bool
) -> Written:
    """The ids are the slice's own, in order."""
    languages: set[str] = set()
    is_damaged = False
    try:
        async with index.writing(slice.name) as writer:
            for number, chunk in enumerate(in_batches(ids, CHUNK)):
                if number:
                    await asyncio.sleep(0)
                documents = documents_of(await store.posts_by_ids(core.db, chunk), languages)
                await writer.write(documents, list(set(chunk) - {each.id for each in documents}))
    except Damaged:
        is_damaged = True
    return Written(slice, ids[-1], languages, has_leftovers, is_damaged)


async def _record(written: Sequence[Written], tx: Transaction) -> None:
    current = {each.name: each for each in await store.locked_slices(tx)}
    for each in written:
        before = current.get(each.slice.name)
        if before is None or each.newest_id >= before.below:
            raise Overtaken
        if (after := each.noted_in(before)) != before:
            await save(tx, after)
