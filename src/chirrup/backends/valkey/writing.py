"""Tells the shards of changes. Each function returns once no process can read the old state."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from time import monotonic
from typing import TypeVar

from chirrup.backends.caches import Delivery
from chirrup.backends.valkey import moment, packing
from chirrup.backends.valkey.reading import HOLD_MILLISECONDS
from chirrup.backends.valkey.shard import Shard
from chirrup.backends.valkey.trust import Trust
from chirrup.model.batches import in_batches
from chirrup.model.events.base import CacheKey

T = TypeVar("T")
Group = tuple[str, list[str], int]  # a kind of window, some keys, and the id that they get

KEYS_PER_CALL = 2000  # a few milliseconds, in which the node serves nobody else


async def together(calls: Sequence[Awaitable[T]]) -> Sequence[T]:
    return [await calls[0]] if len(calls) == 1 else await asyncio.gather(*calls)


async def expire(trust: Trust, keys: Iterable[tuple[str, CacheKey]]) -> None:
    if not (distinct := set(keys)):
        return
    shards = await trust.shards_at(monotonic())
    names = defaultdict(list)
    for cache, key in distinct:
        names[shards[packing.spread(key) % len(shards)]].append(packing.name_of(cache, key))

    async def send(shard: Shard, names: list[str]) -> int:
        return max(
            [await trust.tell(shard, "expire", batch) for batch in in_batches(names, KEYS_PER_CALL)]
        )

    await _outwait_holds([send(*each) for each in names.items()])


async def deliver(trust: Trust, deliveries: Sequence[Delivery], window_size: int) -> None:
    shards = await trust.shards_at(monotonic())
    groups: dict[Shard, list[Group]] = defaultdict(list)
    for windows, keys, post_id in deliveries:
        for shard, own in zip(shards, _split(keys, len(shards)), strict=True):
            for batch in in_batches(own, KEYS_PER_CALL):
                groups[shard].append((packing.kind_of(windows.name, keys[0]), batch, post_id))

    async def send(shard: Shard, groups: list[Group]) -> int:
        held = 0
        for call in _calls(groups):
            entries = b"".join([packing.entry(post_id) for _, _, post_id in call])
            windows = [group[:2] for group in call]
            held = max(
                held, await trust.tell(shard, "deliver", windows, window_size, blobs=[entries])
            )
        return held

    await _outwait_holds([send(*each) for each in groups.items()])


async def clear(trust: Trust) -> None:
    async def send(shard: Shard) -> int:
        await trust.tell(shard, "clear")
        return HOLD_MILLISECONDS

    await _outwait_holds([send(shard) for shard in await trust.shards_at(monotonic())])


async def _outwait_holds(sends: Sequence[Awaitable[int]]) -> None:
    if milliseconds := max(await together(sends), default=0):
        await asyncio.sleep((milliseconds + 1) / 1000)
    moment.advance()


def _split(keys: Sequence[CacheKey], count: int) -> list[list[str]]:
    if count == 1:
        return [list(map(str, keys))]
    parts: list[list[str]] = [[] for _ in range(count)]
    for key in keys:
        parts[packing.spread(key) % count].append(str(key))
    return parts


def _calls(groups: list[Group]) -> Iterator[list[Group]]:
    call: list[Group] = []
    size = 0
    for group in groups:
        if size + len(group[1]) > KEYS_PER_CALL:
            yield call
            call, size = [], 0
        call.append(group)
        size += len(group[1])
    yield call
