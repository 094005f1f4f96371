"""Joins a response's head and body into one write."""

import asyncio

_MOST_HELD = 64 * 1024


class Corked:
    """Stands in for a transport, and holds what is written until the event loop's next turn.

    Uvicorn writes a head and a body apart: two system calls, two packets, and two wake-ups for
    the client. Under load the turn's responses also leave together, which costs less again.
    """

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport = transport
        self._loop = loop
        self._held: list[bytes] = []
        self._held_bytes = 0
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if not self._held:
            self._loop.call_soon(self.flush)
        self._held.append(data)
        self._held_bytes += len(data)
        if self._held_bytes > _MOST_HELD:
            self.flush()  # so that the transport can hold back a sender that is too fast

    def flush(self) -> None:
        held, self._held, self._held_bytes = self._held, [], 0
        if held and not self._transport.is_closing():
            self._transport.writelines(held)

    def close(self) -> None:
        self.flush()
        self._transport.close()
