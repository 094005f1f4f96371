"""The streaming API as server-sent events: one channel for each response."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack

from falcon.asgi import SSEvent

from chirrup.api.call import Call
from chirrup.api.limits import counted_stream
from chirrup.reads.live.channels import Channel
from chirrup.reads.live.hub import Hub, hub_of
from chirrup.reads.oauth import Bearer

MEDIA_TYPE = "text/event-stream"
_HEARTBEAT_SECONDS = 15
_HEARTBEAT = SSEvent(comment="thump")
_NO_PAYLOAD = b"undefined"  # an event without data is never dispatched


async def answer_with_events(call: Call, channel: Channel) -> None:
    assert call.bearer
    events = _events(
        hub_of(call.core), call.bearer, channel, counted_stream(call.core, call.request)
    )
    # Runs it until it has subscribed, so that a refusal is still an HTTP status.
    await anext(events)
    call.response.content_type = MEDIA_TYPE
    call.response.set_header("x-accel-buffering", "no")
    call.response.sse = events


async def _events(
    hub: Hub, bearer: Bearer, channel: Channel, counted: AbstractContextManager[None]
) -> AsyncIterator[SSEvent | None]:
    async with AsyncExitStack() as stack:
        stack.enter_context(counted)
        stream = await stack.enter_async_context(hub.opened(bearer))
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
