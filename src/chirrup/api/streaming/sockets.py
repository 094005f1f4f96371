"""The streaming API over WebSocket: any number of channels on one connection."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

import falcon
import msgspec
from falcon.asgi import Request, WebSocket

from chirrup.api.call import bearer_token
from chirrup.api.limits import counted_stream, gate
from chirrup.core import Core
from chirrup.model.errors import Malformed, Refusal, Unauthorized
from chirrup.reads.live.channels import channel_named
from chirrup.reads.live.hub import Hub, hub_of
from chirrup.reads.live.stream import Ending, Stream
from chirrup.reads.oauth import Bearer, authenticate

STREAMING_PATH = "/api/v1/streaming"
LONGEST_COMMAND = 4096  # characters

_CLOSE_CODES = {
    Ending.LEFT: 1000,
    Ending.REVOKED: 1008,
    Ending.INTERRUPTED: 1012,
    Ending.TOO_SLOW: 1013,
}
_NOT_TEXT = 1003, "Commands are text"
_TOO_LONG = 1009, f"A command has at most {LONGEST_COMMAND} characters"
# Uvicorn raises the second on a connection that it has closed itself, for a missed ping.
_GONE = (falcon.WebSocketDisconnected, RuntimeError)

_Farewell = tuple[int, str] | None


class _Command(msgspec.Struct):
    type: Literal["subscribe", "unsubscribe"]
    stream: str
    tag: str | int | None = None
    list: str | int | None = None


def socket_responder(core: Core) -> Callable[[Request, WebSocket], Awaitable[None]]:
    hub = hub_of(core)
    admit = gate(core) or (lambda *sender: None)

    async def respond(request: Request, socket: WebSocket) -> None:
        # A browser cannot set a header, so it offers its token as a subprotocol, and hangs up
        # unless that is echoed.
        offered = request.get_header("sec-websocket-protocol") or ""
        protocol = offered.partition(",")[0].strip() or None
        bearer = None
        try:
            bearer = await _bearer(core, bearer_token(request) or protocol)
        finally:
            admit(request, None, bearer)
        with counted_stream(core, request):
            await serve(request, socket, bearer, protocol)

    async def serve(
        request: Request, socket: WebSocket, bearer: Bearer, protocol: str | None
    ) -> None:
        async with hub.opened(bearer) as stream:
            # Before the handshake ends, so that the client misses nothing that follows it.
            refusal = None
            if name := request.get_param("stream"):
                first = _Command("subscribe", name, *map(request.get_param, ("tag", "list")))
                refusal = await _obey(hub, stream, first)
            await socket.accept(protocol)
            if refusal:
                await socket.send_text(refusal)
            await _close(socket, *await _converse(hub, stream, socket))

    return respond


async def _bearer(core: Core, token: str | None) -> Bearer:
    """Without its viewer, which an open stream must not keep in memory."""
    await core.freshness.before_read()
    bearer, viewer = await authenticate(core, token or "")
    if not viewer.id:
        raise Unauthorized("Streaming requires an authenticated user")
    return bearer


async def _converse(hub: Hub, stream: Stream, socket: WebSocket) -> tuple[int, str]:
    """Returns the code and the reason to close with."""
    listening = asyncio.create_task(_listen(hub, stream, socket))
    try:
        while message := await stream.take():
            await socket.send_text(message.text)  # waits while the client is not reading
    except _GONE:
        pass
    finally:
        listening.cancel()
    farewell = listening.result() if listening.done() else None
    ending = stream.ending or Ending.LEFT
    return farewell or (_CLOSE_CODES[ending], ending.value)


async def _close(socket: WebSocket, code: int, reason: str) -> None:
    try:
        await socket.close(code, reason)
    except (OSError, RuntimeError):
        # The client has just gone. Until Falcon has read that, it would try to close again.
        while not socket.closed:
            with suppress(falcon.WebSocketDisconnected, falcon.PayloadTypeError):
                await socket.receive_text()


async def _listen(hub: Hub, stream: Stream, socket: WebSocket) -> _Farewell:
    try:
        while len(text := await socket.receive_text()) <= LONGEST_COMMAND:
            if refusal := await _obey(hub, stream, text):
                await socket.send_text(refusal)
            await asyncio.sleep(0)  # commands that came together must not hold up other clients
    except falcon.PayloadTypeError:
        return _NOT_TEXT
    except _GONE:
        return None
    finally:
        stream.end(Ending.LEFT)
    return _TOO_LONG


async def _obey(hub: Hub, stream: Stream, given: _Command | str) -> str | None:
    """Returns the message that refuses the command, if it is refused."""
    try:
        command = _parse(given) if isinstance(given, str) else given
        channel = channel_named(command.stream, str(command.tag or ""), str(command.list or ""))
        if command.type == "subscribe":
            await hub.subscribe(stream, channel)
        else:
            hub.unsubscribe(stream, channel)
    except Refusal as refusal:
        return msgspec.json.encode({"error": str(refusal), "status": refusal.status}).decode()
    return None


def _parse(text: str) -> _Command:
    try:
        return msgspec.json.decode(text, type=_Command)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Malformed(f"The command cannot be read: {error}") from error
