"""Keeps other work from taking the event loop away from requests."""

import asyncio
from dataclasses import dataclass
from time import monotonic

_BUSY_TURN_SECONDS = 0.001
_IDLE_TURN_SECONDS = 0.0001
_REST_SECONDS = 0.03  # several times as long as a piece of work
_SHORT_DELAY_SECONDS = 0.002
_LOOK_SECONDS = 0.01
_PATIENCE_SECONDS = 0.25  # so that search still finds a post within a second


@dataclass(slots=True)
class _Queue:
    delay: float = 0.0  # seconds that its first request has waited


# Of this process's requests. The server keeps it up to date.
QUEUE = _Queue()


async def let_queue_pass(patience: float = _PATIENCE_SECONDS) -> None:
    """Before work that nobody is waiting for. A queue that lasts does not starve it."""
    deadline = monotonic() + patience
    while QUEUE.delay > _SHORT_DELAY_SECONDS and monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(_LOOK_SECONDS)


async def give_way() -> None:
    """Between two pieces. It goes on at once, unless others had much to do in their turn."""
    started = monotonic()
    await asyncio.sleep(0)
    if monotonic() - started > _BUSY_TURN_SECONDS:
        await asyncio.sleep(_REST_SECONDS)
        await let_queue_pass(2 * _REST_SECONDS)  # a long job has thousands of pieces


class Pace:
    """Spaces out work that is cheaper in batches, but only while the event loop is busy."""

    def __init__(self, shortest: float, longest: float) -> None:
        self._shortest, self._longest = shortest, longest
        self._last = float("-inf")

    async def wait(self, wanted: float = 0) -> None:
        """Until a turn in which others have nothing to do, or until the interval has passed."""
        # The longer requests queue, the more they gain from the saving.
        deadline = self._last + min(max(self._shortest, wanted, QUEUE.delay), self._longest)
        is_idle = False
        while not is_idle and (started := monotonic()) < deadline:
            await asyncio.sleep(0)
            is_idle = monotonic() - started < _IDLE_TURN_SECONDS
        self._last = monotonic()
