"""Feeds the log to a consumer, a batch at a time."""

import asyncio
import logging
import time
from collections.abc import Sequence, Set

from chirrup import metrics
from chirrup.backends.database import Transaction, Work
from chirrup.backends.log import Logged, Overtaken, Position, moved_past
from chirrup.core import Core
from chirrup.derived.registry import Consumer
from chirrup.model.errors import Unavailable
from chirrup.store import log as store

BATCH = 500
_ATTEMPTS = 3
_SAVE_SECONDS = 0.25  # how long offsets may wait, while nothing else needs a commit
_LOOK_SECONDS = 1.0  # how soon a rewind, or a commit that nobody announced, is noticed

log = logging.getLogger(__name__)


class Cursor:
    """One consumer's way through the partitions that this process holds, all read as one."""

    def __init__(self, core: Core, consumer: Consumer) -> None:
        self._core = core
        self._consumer = consumer
        self._turn = asyncio.Lock()
        self._parts: Set[int] = frozenset()
        self._saved: dict[int, Position] = {}
        self._reached: dict[int, Position] = {}
        self._loaded_at = self._saved_at = float("-inf")
        self._rings = -1

    async def follow(self) -> None:
        """Waits for news, and handles it."""
        seconds = _LOOK_SECONDS if self._saved == self._reached else _SAVE_SECONDS
        self._rings = await self._core.db.log.wait(self._rings, seconds)
        await self.catch_up()

    async def catch_up(self) -> int:
        """Returns the number of entries handled."""
        handled = 0
        while True:
            async with self._turn:
                size = await self._next_batch()
            handled += size
            if size < (self._consumer.batch or BATCH):
                return handled
            await asyncio.sleep(0)  # a backlog must not keep requests waiting

    async def assign(self, parts: Set[int]) -> None:
        """Finishes the batch in hand and saves its place first, so that none is handled twice."""
        if parts != self._parts:
            async with self._turn:
                try:
                    await self._save()
                finally:
                    self._parts, self._rings = parts, -1
                    self._forget()

    async def save(self) -> None:
        async with self._turn:
            await self._save()

    async def _next_batch(self) -> int:
        if not self._parts:
            return 0
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            await self._save()
        if self._saved == self._reached and time.monotonic() - self._loaded_at > _LOOK_SECONDS:
            self._saved = await store.offsets(self._core.db, [self._consumer.name], self._parts)
            self._reached = self._saved
            self._loaded_at = self._saved_at = time.monotonic()
        batch = await self._core.db.log.read(self._reached, self._consumer.batch or BATCH)
        if batch:
            try:
                await self._handle_or_split(batch)
            except Overtaken:
                self._forget()
        return len(batch)

    async def _handle_or_split(self, batch: Sequence[Logged]) -> None:
        """A batch that fails is halved until the entry at fault stands alone, to be set aside."""
        core, name = self._core, self._consumer.name
        *_, last_entry = batch[-1]
        reached = moved_past(batch, self._reached)
        for _ in range(_ATTEMPTS if len(batch) == 1 else 1):
            try:
                await core.freshness.before_read()
                if effects := await self._consumer.handle(core, [each[2] for each in batch]):
                    await self._commit(reached, effects)
                self._reached = reached
                return
            except (Unavailable, Overtaken):
                raise  # no fault of the entry's: the batch waits until the service is back
            except Exception as error:
                failure = error
        if half := len(batch) // 2:
            await self._handle_or_split(batch[:half])
            await self._handle_or_split(batch[half:])
            return
        await self._commit(reached, lambda tx: store.set_aside(tx, name, last_entry, repr(failure)))
        metrics.FAILED_EVENTS.labels(name).inc()
        log.error("%s set event %d aside", name, last_entry.id, exc_info=failure)

    async def _save(self) -> None:
        if self._saved != self._reached:
            try:
                await self._commit(self._reached, None)
            except Overtaken:
                self._forget()

    async def _commit(self, reached: dict[int, Position], effects: Work[None] | None) -> None:
        async def work(tx: Transaction) -> None:
            if not await store.move_offsets(tx, self._consumer.name, self._saved, reached):
                raise Overtaken
            if effects:
                await effects(tx)

        await self._core.write(0, work)
        self._saved = self._reached = reached
        self._saved_at = time.monotonic()

    def _forget(self) -> None:
        self._saved = self._reached = {}
        self._loaded_at = float("-inf")
