"""Live updates: events on their way to the processes that hold open streams."""

from collections.abc import Callable, Sequence
from typing import Protocol

from chirrup.model.events.base import Event

Listener = Callable[[Sequence[Event]], None]


class Live(Protocol):
    async def publish(self, events: Sequence[Event]) -> None: ...

    async def listen(self, listener: Listener) -> None:
        """Call `listener`, which must not block, with what any process publishes.

        An event may come twice. If some may have been lost, a `Reset` comes in their place.
        """
