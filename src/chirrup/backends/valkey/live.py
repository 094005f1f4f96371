"""Live updates, published on the first shard and numbered so that a loss is noticed."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

import glide
import msgspec

from chirrup.backends.live import Listener
from chirrup.backends.valkey.shard import Shard
from chirrup.backends.valkey.trust import Trust
from chirrup.model.events.base import Event, Reset, any_event

_Subscriptions = glide.GlideClientConfiguration.PubSubSubscriptions
_EXACT = glide.GlideClientConfiguration.PubSubChannelModes.Exact
_LONGEST_WAY_SECONDS = 1.0  # an update that has not come by then is taken for lost


class ValkeyLive:
    def __init__(self, trust: Trust) -> None:
        self._trust = trust
        self._listeners: list[Listener] = []
        self._client: glide.GlideClient | None = None
        self._shard: Shard | None = None  # the one listened to
        self._lock = asyncio.Lock()
        self._heard = 0
        self._expected = (0, 0.0)  # a number that had been published, and when
        events: Any = list[any_event()]  # type: ignore[misc]
        self._decode = msgspec.msgpack.Decoder(events).decode

    async def publish(self, events: Sequence[Event]) -> None:
        shard = (await self._trust.shards_at(monotonic()))[0]
        await self._trust.tell(shard, "publish", blobs=[msgspec.msgpack.encode(events)])

    async def listen(self, listener: Listener) -> None:
        await self._follow_epoch()
        self._listeners.append(listener)

    async def tend(self) -> None:
        if not self._listeners:
            return
        await self._follow_epoch()
        number, noted_at = self._expected
        if self._shard and monotonic() - noted_at > _LONGEST_WAY_SECONDS:
            if self._heard < number:
                self._heard = number
                self._tell([Reset()])
            self._expected = await self._shard.call("published") or 0, monotonic()

    async def close(self) -> None:
        client, self._client, self._shard = self._client, None, None
        if client:
            await client.close()

    async def _follow_epoch(self) -> None:
        async with self._lock:
            shard = self._trust.shards[0]
            if self._shard and not self._shard.epoch.takes_writes:
                await self.close()
                self._tell([Reset()])
            if not self._shard and shard.epoch.takes_writes:
                with suppress(glide.GlideError):  # tried again at the next beat
                    await self._subscribe(shard)

    async def _subscribe(self, shard: Shard) -> None:
        channels = _Subscriptions({_EXACT: {f"{shard.epoch.prefix}live"}}, self._hear, None)
        self._heard, self._expected = 0, (0, 0.0)
        topology = self._trust.topology
        self._client = await topology.connect(shard.epoch.place, pubsub_subscriptions=channels)
        self._shard = shard
        self._heard = max(await shard.call("published") or 0, self._heard)
        self._tell([Reset()])

    def _hear(self, message: Any, context: object) -> None:
        digits, _, body = bytes(message.message).partition(b" ")
        number = int(digits)
        if number > self._heard + 1:
            self._tell([Reset()])
        self._heard = max(self._heard, number)
        self._tell(self._decode(body))

    def _tell(self, events: Sequence[Event]) -> None:
        for listener in self._listeners:
            listener(events)
