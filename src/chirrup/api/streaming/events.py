"""The streaming API as server-sent events: one channel for each response."""

import asyncio
from collections.abc import AsyncIterator

from falcon.asgi import SSEvent

from chirrup.api.call import Call
from chirrup.reads.live.channels import Channel
from chirrup.reads.live.hub import Hub, hub_of
from chirrup.reads.oauth import Bearer

MEDIA_TYPE = "text/event-stream"
_HEARTBEAT_SECONDS = 15
_HEARTBEAT = SSEvent(comment="thump")
_NO_PAYLOAD = b"undefined"  # an event without data is never dispatched


async def answer_with_events(call: Call, channel: Channel) -> None:
    assert call.bearer
    events = _events(hub_of(call.core), call.bearer, channel)
    # Runs it until it has subscribed, so that a refusal is still an HTTP status.
    await anext(events)
    call.response.content_type = MEDIA_TYPE
    call.response.set_header("x-accel-buffering", "no")
    call.response.sse = events


async def _events(hub: Hub, bearer: Bearer, channel: Channel) -> AsyncIterator[SSEvent | None]:
    async with hub.opened(bearer) as stream:
        await hub.subscribe(stream, channel)
        yield None
        yield _HEARTBEAT  # some proxies and clients show no headers before the first bytes
        while True:
            try:
                async with asyncio.timeout(_HEARTBEAT_SECONDS):
                    message = await stream.take()
            except TimeoutError:
                yield _HEARTBEAT
                continue
            if message is None:
                return
            yield SSEvent(message.payload or _NO_PAYLOAD, event=message.event)
