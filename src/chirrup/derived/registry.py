"""How modules here declare their consumers and jobs."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from chirrup.backends.database import Work
from chirrup.core import Core
from chirrup.model.events.base import Entry

# Handles a batch, and may be given it again. What it wants in SQL it returns as work, which
# commits together with the consumer's offset, and so happens once.
Handler = Callable[[Core, Sequence[Entry]], Awaitable[Work[None] | None]]
Chore = Callable[[Core], Awaitable[None]]


class Consumer(NamedTuple):
    name: str  # stored with its offsets
    handle: Handler
    # After a batch it rests, so that the next is larger and costs less for each event.
    rest_seconds: float | None = None
    batch: int | None = None  # the most entries at once


class Job(NamedTuple):
    name: str
    seconds: float
    run: Chore
    everywhere: bool = False


CONSUMERS: list[Consumer] = []
JOBS: list[Job] = []


def consumer(
    name: str, *, rest_seconds: float | None = None, batch: int | None = None
) -> Callable[[Handler], Handler]:
    def register(handle: Handler) -> Handler:
        CONSUMERS.append(Consumer(name, handle, rest_seconds, batch))
        return handle

    return register


def job(*, every_seconds: float, everywhere: bool = False) -> Callable[[Chore], Chore]:
    """One process at a time runs it, so it must be safe to run at any moment.

    One that runs `everywhere` claims each piece of its work itself.
    """

    def register(run: Chore) -> Chore:
        JOBS.append(Job(run.__name__, every_seconds, run, everywhere))
        return run

    return register
