"""Buckets that a cluster shares. Each process decides from its own copy, and settles in batches.

While Valkey is away, the copies go on alone: every process then allows the whole of each limit.
"""

import asyncio
import mmap
from collections import defaultdict
from hashlib import blake2b

from chirrup.backends.buckets import TABLE_BYTES, Bucket, Buckets
from chirrup.backends.valkey.shard import Shard
from chirrup.backends.valkey.trust import Trust
from chirrup.model.batches import in_batches

SETTLE_SECONDS = 0.1
_BATCH = 200  # buckets in one script call, which holds up the shard's reads


class ValkeyBuckets(Buckets):
    def __init__(self, trust: Trust, identity: str, scale: float) -> None:
        super().__init__(mmap.mmap(-1, TABLE_BYTES), blake2b(identity.encode()).digest(), scale)
        self._trust = trust
        self._unsettled: defaultdict[Bucket, int] = defaultdict(int)

    def take(self, buckets: tuple[Bucket, ...]) -> tuple[Bucket, float, float]:
        emptiest = Buckets.take(self, buckets)
        for bucket in buckets:
            self._unsettled[bucket] += 1
        return emptiest

    async def take_exactly(self, bucket: Bucket) -> None:
        Buckets.take(self, (bucket,))  # so that a flood is refused without asking
        shard = self._shard_of(bucket)
        if shard and (reply := await shard.call("take", _name(bucket), bucket.cost, bucket.period)):
            is_taken, debt = reply
            self._set_debt(bucket, debt)
            if not is_taken:
                raise bucket.refusal(debt + bucket.cost)

    async def give_back(self, bucket: Bucket) -> None:
        self._set_debt(bucket, self._debt(bucket) - bucket.cost)
        if shard := self._shard_of(bucket):
            await self._spend(shard, [(bucket, -1)])

    async def settle(self) -> None:
        """Tells Valkey what this process took, and learns what the others did."""
        unsettled, self._unsettled = self._unsettled, defaultdict(int)
        by_shard = defaultdict(list)
        for bucket, tokens in unsettled.items():
            if shard := self._shard_of(bucket):
                by_shard[shard].append((bucket, tokens))
        await asyncio.gather(*map(self._spend, by_shard, by_shard.values()))

    async def _spend(self, shard: Shard, taken: list[tuple[Bucket, int]]) -> None:
        for batch in in_batches(taken, _BATCH):
            spendings = [(_name(each), tokens * each.cost, each.period) for each, tokens in batch]
            debts = await shard.call("spend", spendings) or ()
            for (bucket, _), debt in zip(batch, debts, strict=False):
                self._set_debt(bucket, debt + self._unsettled.get(bucket, 0) * bucket.cost)

    def _shard_of(self, bucket: Bucket) -> Shard | None:
        shards = self._trust.shards
        shard = shards[int(bucket.mark) % len(shards)]
        return shard if shard.epoch.takes_writes and not shard.is_tripped else None


def _name(bucket: Bucket) -> str:
    return f"{int(bucket.mark):x}"
