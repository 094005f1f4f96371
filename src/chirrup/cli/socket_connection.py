"""Uvicorn's WebSocket connection, made lighter: a process holds thousands that are idle."""

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol


class LeanSocket(WebSocketsSansIOProtocol):
    def start_keepalive(self) -> None:
        """Called once the handshake is answered. Its headers would stay as long as the socket."""
        self.request.headers.clear()
        self.response.headers.clear()
        self.scope["headers"] = ()
        super().start_keepalive()
