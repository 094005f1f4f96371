"""Limits that depend on what is asked, and so cannot be counted at the door."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from chirrup.backends.buckets import Bucket
from chirrup.core import Core
from chirrup.model.errors import Unavailable
from chirrup.model.limits import Limit, Throttled


async def spend(core: Core, limit: Limit, key: object) -> None:
    if core.buckets:
        await core.buckets.take_exactly(core.buckets.bucket(limit, key))


class Attempt:
    """A guess at a secret. It pays first, so that guesses made at once cannot all slip through."""

    def __init__(self, core: Core) -> None:
        self._table = core.buckets
        self._paid: list[Bucket] = []

    async def pay(self, limit: Limit, key: object) -> None:
        if self._table:
            bucket = self._table.bucket(limit, key)
            await self._table.take_exactly(bucket)
            self._paid.append(bucket)

    async def refund(self) -> None:
        while self._table and self._paid:
            await self._table.give_back(self._paid.pop())


@asynccontextmanager
async def counting_failures(core: Core) -> AsyncIterator[Attempt]:
    """What was paid comes back if the block succeeds, or never got to make its guess."""
    attempt = Attempt(core)
    try:
        yield attempt
    except (Throttled, Unavailable):
        await attempt.refund()
        raise
    await attempt.refund()
