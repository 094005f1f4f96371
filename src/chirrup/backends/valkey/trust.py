"""Decides when a shard may be believed.

SQL records each shard's epoch, and a process may act on what it read there for one lease. A
writer that cannot reach a shard ends its epoch and waits out the lease, so by the time a write is
acknowledged, either the shard knows of it or nobody reads the shard. An epoch never resumes.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Protocol

import glide
import msgspec

from chirrup.backends.valkey.shard import Epoch, Phase, Shard
from chirrup.backends.valkey.topology import Place, Topology

LEASE_SECONDS = 1.0
_NEXT_PHASE = {Phase.WARMING: Phase.OPEN, Phase.ENDING: Phase.CLOSED}

log = logging.getLogger(__name__)

Epochs = list[Epoch]


class Ledger(Protocol):
    """One text in SQL, empty at first."""

    async def read(self) -> str: ...

    async def swap(self, old: str, new: str) -> bool: ...


class Trust:
    def __init__(self, topology: Topology, ledger: Ledger) -> None:
        self.topology = topology
        self.shards: list[Shard] = []
        self._ledger = ledger
        self._leased_until = 0.0
        self._lock = asyncio.Lock()
        self._renewal: asyncio.Task[None] | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self._complaint = ""

    async def start(self) -> None:
        await self._change(list)
        if not self.shards:
            # No process has held a lease yet, so the very first epochs need no warming.
            first = await self._begin(Phase.OPEN) or [Epoch(Phase.CLOSED)]
            await self._change(lambda epochs: epochs or first)

    async def close(self) -> None:
        if self._renewal:
            self._renewal.cancel()
        await asyncio.gather(*self._closing, *(shard.close() for shard in self.shards))

    async def shards_at(self, moment: float) -> list[Shard]:
        """The shards, under a lease that had not run out at that moment."""
        while self._leased_until <= moment:
            if self._renewal is None or self._renewal.done():
                self._renewal = asyncio.create_task(self._change(list))
            await asyncio.shield(self._renewal)
        return self.shards

    async def tell(
        self, shard: Shard, name: str, *arguments: object, blobs: Sequence[bytes] = ()
    ) -> int:
        """Returns once the shard has done this, with its reply; or with 0 once nobody reads it."""
        if shard.epoch.takes_writes:
            reply: int | None = await shard.call(name, *arguments, blobs=blobs)
            if reply is not None:
                return reply
        await self.outlast(shard)
        return 0

    async def outlast(self, shard: Shard) -> None:
        await self._end(shard)
        if shard.epoch.phase is Phase.ENDING:
            await asyncio.sleep(shard.phase_seen + LEASE_SECONDS + 0.002 - monotonic())

    async def tend(self) -> None:
        """Renews the lease, moves epochs on, ends those that fail and begins new ones."""
        await self._change(self._ripened)
        live = [shard for shard in self.shards if shard.epoch.takes_writes]
        answers = await asyncio.gather(*(shard.probe() for shard in live))
        for shard, has_answered in zip(live, answers, strict=True):
            if not has_answered:
                await self._end(shard)
        known = [shard.epoch for shard in self.shards]
        if all(epoch.phase is Phase.CLOSED for epoch in known):
            renewed = await self._begin(Phase.WARMING)
        elif known[0].takes_writes and any(epoch.phase is Phase.CLOSED for epoch in known):
            renewed = await self._begin(Phase.WARMING, known)
        else:
            return
        if renewed:
            await self._change(lambda epochs: renewed if epochs == known else epochs)

    def _ripened(self, epochs: Epochs) -> Epochs:
        long_ago = monotonic() - LEASE_SECONDS
        ripe = {shard.epoch for shard in self.shards if shard.phase_seen < long_ago}
        return [
            epoch._replace(phase=_NEXT_PHASE.get(epoch.phase, epoch.phase))
            if epoch in ripe
            else epoch
            for epoch in epochs
        ]

    async def _end(self, shard: Shard) -> None:
        """Inboxes lack the posts that the first shard's board lists, so all end with that one."""

        def ended(epochs: Epochs) -> Epochs:
            name = shard.epoch.name
            return [
                epoch._replace(phase=Phase.ENDING)
                if epoch.takes_writes and name in (epoch.name, epochs[0].name)
                else epoch
                for epoch in epochs
            ]

        await self._change(ended, if_needed=lambda: shard.epoch.takes_writes)

    async def _begin(self, phase: Phase, known: Sequence[Epoch] = ()) -> Epochs | None:
        """New epochs for the closed ones of `known`, or for every primary. None if none began."""

        async def begin(index: int, place: Place) -> Epoch:
            if known and known[index].phase is not Phase.CLOSED:
                return known[index]
            epoch = Epoch(phase, secrets.token_urlsafe(6), place)
            try:
                await Shard(self.topology, epoch, index == 0).install()
            except glide.GlideError as error:
                self._complain(error)
                return known[index] if known else Epoch(Phase.CLOSED, place=place)
            return epoch

        try:
            places = await self.topology.places([epoch.place.tag for epoch in known])
        except glide.GlideError as error:
            self._complain(error)
            return None
        first = await begin(0, places[0])
        if not first.takes_writes:
            return None
        return [first, *await asyncio.gather(*(begin(*each) for each in enumerate(places[1:], 1)))]

    def _complain(self, error: Exception) -> None:
        if str(error) != self._complaint:
            log.warning("Valkey cannot be used, so reads go to SQL: %s", error)
        self._complaint = str(error)

    async def _change(
        self, change: Callable[[Epochs], Epochs], if_needed: Callable[[], bool] = lambda: True
    ) -> None:
        async with self._lock:
            while if_needed():
                asked = monotonic()
                text = await self._ledger.read()
                stored = msgspec.json.decode(text or "[]", type=Epochs)
                epochs = change(stored)
                new_text = msgspec.json.encode(epochs).decode()
                if epochs == stored or await self._ledger.swap(text, new_text):
                    return self._adopt(epochs, asked + LEASE_SECONDS)
            return None

    def _adopt(self, epochs: Epochs, leased_until: float) -> None:
        before = {(shard.epoch.name, shard.epoch.place): shard for shard in self.shards}
        shards = []
        for index, epoch in enumerate(epochs):
            shard = before.pop((epoch.name, epoch.place), None)
            shard = shard or Shard(self.topology, epoch, index == 0)
            if shard.epoch != epoch:
                log.info("Valkey shard %d is %s", index, epoch.phase)
                shard.epoch, shard.phase_seen = epoch, monotonic()
            if epoch.phase is Phase.OPEN:
                shard.trusted_until = leased_until
            shards.append(shard)
        for gone in before.values():
            gone.epoch = gone.epoch._replace(phase=Phase.CLOSED)
            closing = asyncio.create_task(gone.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)
        self.shards, self._leased_until = shards, leased_until
