"""Live updates within one process. Each process follows the log, so each hears everything."""

from collections.abc import Sequence

from chirrup.backends.live import Listener
from chirrup.model.events.base import Event


class MemoryLive:
    def __init__(self) -> None:
        self._listeners: list[Listener] = []

    async def publish(self, events: Sequence[Event]) -> None:
        for listener in self._listeners:
            listener(events)

    async def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)
