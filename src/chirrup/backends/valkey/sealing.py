"""Seals the open slice into Bloom filters, and merges slices in pairs as they age.

A slice holds the posts recorded in a span of time, whatever their ids, and keeps the highest of
those. So a post that commits late, or a clock that is wrong, can never fall between two slices.
"""

import secrets
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from chirrup.backends.valkey import bloom
from chirrup.backends.valkey.bloom import Ids
from chirrup.backends.valkey.journal import Directory, Fate, Journal, Slice
from chirrup.model import clock
from chirrup.model.ids import first_id_at

SLICE = 30 * clock.SECOND
MOST_OPEN_POSTS = 5000  # a busy server seals sooner
SEED_POSTS = 100_000
_LAST_TIER = 11  # 17 hours
_MOST_PER_TIER = 2
_MOST_CARRIED = 2000
_ID = np.dtype("<i8")


class _Overtaken(Exception):
    """Another process sealed first, or the shard failed."""


def is_due(journal: Journal) -> bool:
    age = abs(clock.now() - journal.directory.sealed_at)
    return len(journal.posts) >= (1 if age >= SLICE else MOST_OPEN_POSTS)


def padded(id: int) -> str:
    return f"{id:019}"


class Sealing:
    def __init__(self, journal: Journal) -> None:
        self._shard = journal.shard
        self._version, self._position = journal.version, journal.position
        self._before = journal.directory
        self._posts = dict(journal.posts)
        self._made: dict[str, Ids] = {}

    async def seed(self, newest: Sequence[tuple[int, int]]) -> bool:
        """Slices from the author and id of SQL's `SEED_POSTS` newest posts, falling.

        Which posts were pulled is known only from the journal, so those slices stay.
        """
        top = newest[0][1] if newest else 0
        floor = newest[-1][1] if len(newest) == SEED_POSTS else 0
        tiers: dict[int, dict[int, int]] = {}
        for author, post in dict(reversed(newest)).items():
            tier = ((top - post) // first_id_at(SLICE) + 1).bit_length() - 1
            tiers.setdefault(min(tier, _LAST_TIER), {})[post] = author
        pushed = [self._slice_of(tiers[tier], tier) for tier in sorted(tiers, reverse=True)]
        self._position = 0
        return await self._publish(
            Directory(self._before.pulled, pushed, floor, self._before.due), top
        )

    async def seal(self) -> None:
        before = self._before
        by_fate: dict[int, dict[int, int]] = {fate: {} for fate in Fate}
        for post, (author, fate) in self._posts.items():
            by_fate[fate][post] = author
        # A post whose fan-out lags by a whole slice is pulled for good.
        due = by_fate[Fate.DUE]
        carried = {post: due.pop(post) for post in list(due.keys() - before.due)[:_MOST_CARRIED]}
        try:
            pulled = await self._grown(before.pulled, by_fate[Fate.PULLED] | due)
            pushed = await self._grown(before.pushed, by_fate[Fate.DELIVERED])
            if _is_crowded(pulled, _LAST_TIER):
                pulled[:2] = [await self._merged(pulled[:2], _LAST_TIER)]
        except _Overtaken:
            return
        floor = before.floor
        if _is_crowded(pushed, _LAST_TIER):
            floor = max(floor, pushed.pop(0).top)
        await self._publish(Directory(pulled, pushed, floor, carried), 0)

    async def _grown(self, slices: list[Slice], posts: Mapping[int, int]) -> list[Slice]:
        slices = [*slices, self._slice_of(posts, 0)] if posts else list(slices)
        for tier in range(_LAST_TIER):
            if _is_crowded(slices, tier):
                at = [each.tier for each in slices].index(tier)
                slices[at : at + 2] = [await self._merged(slices[at : at + 2], tier + 1)]
        return slices

    async def _merged(self, pair: Sequence[Slice], tier: int) -> Slice:
        authors = [await self._authors_of(each) for each in pair]
        return self._slice(np.concatenate(authors), tier, max(each.top for each in pair))

    async def _authors_of(self, each: Slice) -> Ids:
        if each.name in self._made:
            return self._made.pop(each.name)
        packed = await self._shard.call("authors", each.name)
        if packed is None:
            raise _Overtaken
        return np.frombuffer(packed, _ID)

    def _slice_of(self, posts: Mapping[int, int], tier: int) -> Slice:
        return self._slice(np.array(list(posts.values()), np.int64), tier, max(posts))

    def _slice(self, authors: Ids, tier: int, top: int) -> Slice:
        made = Slice(secrets.token_hex(6), tier, top)
        self._made[made.name] = np.unique(authors)
        return made

    async def _publish(self, directory: Directory, top: int) -> bool:
        directory.sealed_at = clock.now()
        names = [each.name for each in directory.pulled + directory.pushed]
        dropped = [s.name for s in self._before.pulled + self._before.pushed if s.name not in names]
        blobs = [msgspec.msgpack.encode(directory)]
        for authors in self._made.values():
            blobs += bloom.build(authors), authors.astype(_ID).tobytes()
        versions = self._version, secrets.token_hex(6)
        changes = " ".join(names), list(self._made), dropped
        return bool(
            await self._shard.call(
                "seal", *versions, self._position, padded(top), *changes, blobs=blobs
            )
        )


def _is_crowded(slices: Sequence[Slice], tier: int) -> bool:
    return sum(each.tier == tier for each in slices) > _MOST_PER_TIER
