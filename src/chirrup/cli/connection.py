"""Uvicorn's HTTP connection, with the two limits that its fast parser lacks."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from chirrup.cli.corking import Corked
from chirrup.cli.shedding import SHORT_QUEUE, shedder_of

MAX_HEAD_BYTES = 64 * 1024


class LimitedConnection(HttpToolsProtocol):
    """Left alone, it would buffer headers without end, and wait for a first request for ever."""

    _head_bytes = 0  # received since the last complete head, or piece of a body

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._corked = Corked(transport, self.loop)
        self._is_late = shedder_of(self.loop).came_too_late(transport)
        self._close_if_silent()

    def shutdown(self) -> None:
        self._corked.flush()
        super().shutdown()

    def _start_asgi_task(self, cycle: Any, app: Any) -> None:
        cycle.transport = self._corked
        if self._is_late:
            self._is_late, app = False, shedder_of(self.loop).refusing(app)
        elif len(self.tasks) > SHORT_QUEUE:
            app = shedder_of(self.loop).guarded(app, cycle, self.transport)
        HttpToolsProtocol._start_asgi_task(self, cycle, app)

    def data_received(self, data: bytes) -> None:
        request = self.cycle
        self._head_bytes += len(data)
        HttpToolsProtocol.data_received(self, data)
        if self.cycle is not request:
            self._head_bytes = 0
        elif self.transport.is_closing() or self.transport.get_protocol() is not self:
            return  # refused, or now a WebSocket
        elif self._head_bytes > MAX_HEAD_BYTES:
            self.send_400_response(
                f"The request's address and headers pass {MAX_HEAD_BYTES} bytes."
            )
        elif request is None or request.response_complete:
            self._close_if_silent()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        HttpToolsProtocol.on_body(self, body)

    def _close_if_silent(self) -> None:
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )
