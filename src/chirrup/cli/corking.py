"""Joins a response's head and body into one write, and sends a few responses together."""

import asyncio
from functools import cache

# By all connections. More would leave the processor's cache before it is sent.
_MOST_HELD = 256 * 1024


class _Cork:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.holding: list[Corked] = []
        self.held_bytes = 0

    def pull(self) -> None:
        holding, self.holding, self.held_bytes = self.holding, [], 0
        for connection in holding:
            connection.flush()


_cork_of = cache(_Cork)


class Corked:
    """Stands in for a transport, and holds what is written until the event loop's next turn.

    Uvicorn writes a head and a body apart: two system calls, two packets, and two wake-ups for
    the client. Under load the turn's responses also leave together, which costs less again.
    """

    __slots__ = ("_cork", "_held", "_transport", "is_closing")

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport = transport
        self._cork = _cork_of(loop)
        self._held: list[bytes] = []
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if not data:
            return  # from Python 3.12, asyncio's `writelines` spins on an empty piece
        cork = self._cork
        if not self._held:
            if not cork.holding:
                cork.loop.call_soon(cork.pull)
            cork.holding.append(self)
        self._held.append(data)
        cork.held_bytes += len(data)
        if cork.held_bytes > _MOST_HELD:
            cork.pull()  # which also lets a transport hold back a sender that is too fast

    def flush(self) -> None:
        held, self._held = self._held, []
        if held and not self._transport.is_closing():
            self._transport.writelines(held)

    def close(self) -> None:
        self.flush()
        self._transport.close()
