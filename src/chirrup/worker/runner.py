"""Runs consumers and jobs in the background."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence, Set
from contextlib import asynccontextmanager
from functools import cache, partial

from chirrup import metrics
from chirrup.backends.disk import writing_to_disk
from chirrup.backends.pacing import let_queue_pass
from chirrup.core import Core
from chirrup.derived.registry import CONSUMERS, JOBS, Consumer, Job
from chirrup.model.errors import Unavailable
from chirrup.model.packages import import_all
from chirrup.store.log import newest_id
from chirrup.worker.consuming import Cursor
from chirrup.worker.lag import lag_seconds, oldest_unhandled
from chirrup.worker.retention import prune_log

_REST_SECONDS = 0.05
_URGENT_REST_SECONDS = 0.002
_SHARE_SECONDS = 0.5  # how soon a dead worker's partitions are taken over
_REPORT_SECONDS = 5
_DRAIN_PATIENCE_SECONDS = 60
_PAUSE_AFTER_FAILURE_SECONDS = 1.0

log = logging.getLogger(__name__)

Step = Callable[[], Awaitable[object]]


class Worker:
    """`more_consumers` are the deployment's own. Readers wait for those, so they hardly rest."""

    def __init__(self, core: Core, more_consumers: Sequence[Consumer] = ()) -> None:
        import_all("chirrup.derived")
        self._core = core
        self.consumers = [*more_consumers, *CONSUMERS]
        self.jobs = [*JOBS, Job("prune_log", 600, partial(prune_log, consumers=self.consumers))]
        self.parts: Set[int] = frozenset()
        self._urgent = more_consumers
        self._cursor_of = cache(partial(Cursor, core))

    @property
    def _cursors(self) -> list[Cursor]:
        return [self._cursor_of(consumer) for consumer in self.consumers]

    def steps(self) -> list[tuple[float, Step]]:
        """Each thing to do again and again, with the seconds to rest in between."""
        return [
            (0, self._keep_share),
            *map(self._step_of, self.consumers),
            *((job.seconds, _behind_requests(partial(self._run, job))) for job in self.jobs),
            (_REPORT_SECONDS, self._report),
        ]

    async def drain(self) -> None:
        """Consumes until the log holds nothing new, what the consumers wrote included.

        For partitions that another process holds, it waits until that one has caught up.
        """
        db = self._core.db
        waiting_for, deadline = None, 0.0
        names = [consumer.name for consumer in self.consumers]
        newest = await newest_id(db)
        try:
            while (due := await oldest_unhandled(db, *names)) and due <= newest:
                await self._hold(set(range(db.partitions)))
                handled = sum([await cursor.catch_up() for cursor in self._cursors])
                for cursor in self._cursors:
                    await cursor.save()
                if handled:
                    newest = await newest_id(db)
                    continue
                if due != waiting_for:
                    waiting_for, deadline = due, time.monotonic() + _DRAIN_PATIENCE_SECONDS
                if time.monotonic() > deadline:
                    raise Unavailable("The consumers are not catching up. See `chirrup log status`")
                await asyncio.sleep(_REST_SECONDS)
        finally:
            await self._let_go()

    async def run_jobs(self) -> None:
        for job in self.jobs:
            await self._run(job)

    def _step_of(self, consumer: Consumer) -> tuple[float, Step]:
        follow = self._cursor_of(consumer).follow
        if consumer in self._urgent:
            return _URGENT_REST_SECONDS, follow
        return consumer.rest_seconds or _REST_SECONDS, _behind_requests(follow)

    async def _keep_share(self) -> None:
        try:
            while True:
                await self._hold(await self._core.db.log.share())
                await asyncio.sleep(_SHARE_SECONDS)
        except asyncio.CancelledError:
            await self._let_go()
            raise

    async def _hold(self, wanted: Set[int]) -> None:
        await self._assign(self.parts & wanted)
        await self._assign(await self._core.db.log.hold(wanted))

    async def _assign(self, parts: Set[int]) -> None:
        self.parts = parts
        for cursor in self._cursors:
            await cursor.assign(parts)

    async def _let_go(self) -> None:
        with contextlib.suppress(Unavailable):  # whoever comes next repeats a little
            await self._hold(frozenset())

    async def _report(self) -> None:
        for consumer in self.consumers:
            lag = await lag_seconds(self._core.db, consumer.name)
            metrics.CONSUMER_LAG.labels(consumer.name).set(lag)

    async def _run(self, job: Job) -> None:
        claim = contextlib.nullcontext(True) if job.everywhere else self._core.db.claim(job.name)
        async with claim as is_claimed:
            if is_claimed:
                await self._core.freshness.before_read()
                await job.run(self._core)


def _behind_requests(step: Step) -> Step:
    async def in_turn() -> None:
        await let_queue_pass()
        await step()

    return in_turn


def reporting(core: Core) -> tuple[float, Step]:
    """The step that brings the metrics that are counted apart up to date."""

    async def report() -> None:
        core.caches.report()
        metrics.share_timings()

    return _REPORT_SECONDS, report


@asynccontextmanager
async def repeating(steps: Sequence[tuple[float, Step]]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_repeat(seconds, step)) for seconds, step in steps]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _repeat(seconds: float, step: Step) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            with writing_to_disk("for background work"):
                await step()
        except Unavailable as error:
            log.warning("Background work is waiting: %s", error)
            await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
        except Exception:
            log.exception("Background work failed, and will be tried again")
            await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
