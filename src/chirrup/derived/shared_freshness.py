"""Freshness for caches that all processes share: the writer updates them, then a consumer does."""

from collections.abc import Callable, Sequence

from chirrup.core import Core
from chirrup.derived.registry import Consumer
from chirrup.derived.windows import apply_at_once, fan_out
from chirrup.model.events.base import Entry


class SharedFreshness:
    def __init__(
        self, core: Core, begin_request: Callable[[], None], forget_reads: Callable[[], None]
    ) -> None:
        self._core = core
        self._begin_request = begin_request
        self._forget_reads = forget_reads

    async def before_read(self) -> None:
        self._begin_request()

    async def after_write(self, entry: Entry) -> None:
        # A write that changed nothing may have met another's change, which its answer must show.
        self._forget_reads()
        await apply_at_once(self._core, [entry])


async def _update_windows(core: Core, entries: Sequence[Entry]) -> None:
    await apply_at_once(core, entries)  # again, as the writer may have died after its commit
    await fan_out(core, entries)


WINDOWS = Consumer("windows", _update_windows)
