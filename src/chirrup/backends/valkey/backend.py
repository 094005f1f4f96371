"""Joins the parts that live in Valkey, and keeps their heartbeat."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from zlib import crc32

import msgspec

from chirrup import __version__
from chirrup.backends.valkey import moment
from chirrup.backends.valkey.activity import LoadNewest, ValkeyActivity
from chirrup.backends.valkey.caches import ValkeyCaches
from chirrup.backends.valkey.live import ValkeyLive
from chirrup.backends.valkey.topology import Topology
from chirrup.backends.valkey.trust import LEASE_SECONDS, Ledger, Trust
from chirrup.model.errors import Unavailable
from chirrup.model.settings import Settings

_BEAT_SECONDS = LEASE_SECONDS / 4

log = logging.getLogger(__name__)


class Valkey:
    def __init__(
        self,
        trust: Trust,
        settings: Settings,
        load_newest: LoadNewest,
        companions: Mapping[str, Sequence[str]],
    ) -> None:
        self.trust = trust
        self.activity = ValkeyActivity(trust, load_newest)
        self.caches = ValkeyCaches(
            trust, settings.window_size, _flavour(settings), companions, self.activity.ride_along
        )
        self.live = ValkeyLive(trust)

    async def tend(self) -> None:
        with moment.apart():
            await self.activity.tend()
            await self.caches.tend()
            await self.live.tend()


@asynccontextmanager
async def opened_valkey(
    settings: Settings,
    ledger: Ledger,
    load_newest: LoadNewest,
    companions: Mapping[str, Sequence[str]],
) -> AsyncIterator[Valkey]:
    """Opens even while Valkey is down. Reads then go to SQL."""
    trust = Trust(Topology(settings.valkey_url), ledger)
    await trust.start()
    valkey = Valkey(trust, settings, load_newest, companions)
    beats = [asyncio.create_task(_beat(tend)) for tend in (trust.tend, valkey.tend)]
    try:
        await valkey.tend()
        yield valkey
    finally:
        for beat in beats:
            beat.cancel()
        await asyncio.wait(beats)
        await valkey.live.close()
        await trust.close()


async def _beat(tend: Callable[[], Awaitable[None]]) -> None:
    while True:
        await asyncio.sleep(_BEAT_SECONDS)
        try:
            await tend()
        except Unavailable:
            pass  # SQL is away, which whoever needs it reports
        except Exception:
            log.exception("Valkey's upkeep failed, and will be tried again")


def _flavour(settings: Settings) -> str:
    """Cached JSON depends on these, and processes differ in them while an upgrade rolls out."""
    made_with = (__version__, settings.url, settings.relationships)
    return f"{crc32(msgspec.json.encode(made_with)):08x}"
