"""Chooses the backends, and joins them into a core. Nothing else knows which ones it has."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from chirrup.backends.memory.activity import MemoryActivity
from chirrup.backends.memory.caches import MemoryCaches
from chirrup.backends.memory.live import MemoryLive
from chirrup.cli.database import opened_database
from chirrup.core import Core
from chirrup.derived.follower import LogFollower
from chirrup.model.settings import Settings
from chirrup.timelines.heads import load_heads
from chirrup.worker.runner import Step, Worker

_EMBEDDED_THRESHOLD = 0  # pure pull measures best in one process: see docs/benchmarks.md
_FOLLOW_SECONDS = 0.02  # how soon open streams hear of another process's write


class Deployment(NamedTuple):
    core: Core
    worker: Worker
    serving_steps: list[tuple[float, Step]]  # what a web process repeats in the background


@asynccontextmanager
async def deployed(settings: Settings) -> AsyncIterator[Deployment]:
    async with opened_database(settings) as db:
        threshold = settings.celebrity_threshold
        core = Core(
            settings,
            db,
            MemoryCaches(settings.window_size),
            MemoryActivity(partial(load_heads, db)),
            MemoryLive(),
            _EMBEDDED_THRESHOLD if threshold is None else threshold,
        )
        follower = core.freshness = LogFollower(core)
        await follower.start()
        worker = Worker(core)
        async with core.closing:
            yield Deployment(
                core, worker, [(_FOLLOW_SECONDS, follower.before_read), *worker.steps()]
            )
