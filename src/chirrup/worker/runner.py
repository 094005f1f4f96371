"""Runs consumers and jobs in the background."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

from chirrup.core import Core
from chirrup.derived.registry import CONSUMERS, JOBS, Consumer, Job
from chirrup.model.discovery import import_all
from chirrup.model.errors import Unavailable
from chirrup.worker.consuming import BATCH, consume
from chirrup.worker.retention import prune_log

_POLL_SECONDS = 0.05
_PAUSE_AFTER_FAILURE_SECONDS = 1.0

log = logging.getLogger(__name__)

Step = Callable[[], Awaitable[object]]


class Worker:
    def __init__(self, core: Core, more_consumers: Sequence[Consumer] = ()) -> None:
        import_all("chirrup.derived")
        self._core = core
        self.consumers = [*more_consumers, *CONSUMERS]
        self.jobs = [*JOBS, Job("prune_log", 600, partial(prune_log, consumers=self.consumers))]

    def steps(self) -> list[tuple[float, Step]]:
        """Each thing to do again and again, with the seconds to rest in between."""
        return [
            *((_POLL_SECONDS, partial(self._catch_up, each)) for each in self.consumers),
            *((job.seconds, partial(self._run, job)) for job in self.jobs),
        ]

    async def drain(self) -> None:
        """Consumes until the log holds nothing new, what the consumers wrote included."""
        while sum([await self._catch_up(consumer) for consumer in self.consumers]):
            pass

    async def run_jobs(self) -> None:
        for job in self.jobs:
            await self._run(job)

    async def _catch_up(self, consumer: Consumer) -> int:
        handled = 0
        while True:
            parts = range(self._core.db.partitions)
            sizes = [await consume(self._core, consumer, part) for part in parts]
            handled += sum(sizes)
            if max(sizes) < BATCH:
                return handled

    async def _run(self, job: Job) -> None:
        async with self._core.db.claim(job.name) as is_claimed:
            if is_claimed:
                await self._core.freshness.before_read()
                await job.run(self._core)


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
            await step()
        except Unavailable as error:
            log.warning("Background work is waiting: %s", error)
            await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
        except Exception:
            log.exception("Background work failed, and will be tried again")
            await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
