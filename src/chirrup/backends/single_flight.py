"""Lets many readers of a missing key share one load."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Generic

from chirrup.backends.caches import K, V


class _Flight(Generic[K, V]):
    __slots__ = ("landed", "values")

    def __init__(self) -> None:
        self.landed: asyncio.Event | None = None  # made by the first to wait, if anyone does
        self.values: Mapping[K, V] | None = None


class SingleFlight(Generic[K, V]):
    def __init__(self) -> None:
        self._flights: dict[K, _Flight[K, V]] = {}

    async def load(
        self,
        keys: list[K],
        load: Callable[[list[K]], Awaitable[Mapping[K, V]]],
        keep: Callable[[K, V | None], None],
    ) -> dict[K, V]:
        """`keep` is given each key that this call loaded, unless it was abandoned meanwhile."""
        flights = self._flights
        joined = {key: flights[key] for key in keys if key in flights} if flights else {}
        own = [key for key in keys if key not in joined] if joined else keys
        found = dict(await self._fly(own, load, keep)) if own else {}
        failed = []
        for key, flight in joined.items():
            if flight.values is None and (flight.landed is None or not flight.landed.is_set()):
                flight.landed = flight.landed or asyncio.Event()
                await flight.landed.wait()
            if flight.values is None:
                failed.append(key)
            elif key in flight.values:
                found[key] = flight.values[key]
        if failed:
            found |= await self.load(failed, load, keep)
        return found

    def abandon(self, key: K) -> None:
        """The key changed, so a load under way may be stale: nobody else may join or keep it."""
        self._flights.pop(key, None)

    async def _fly(
        self,
        keys: list[K],
        load: Callable[[list[K]], Awaitable[Mapping[K, V]]],
        keep: Callable[[K, V | None], None],
    ) -> Mapping[K, V]:
        flights = self._flights
        flight: _Flight[K, V] = _Flight()
        for key in keys:
            flights[key] = flight
        try:
            flight.values = await load(keys)
            return flight.values
        finally:
            for key in keys:
                if flights.get(key) is flight:
                    del flights[key]
                    if flight.values is not None:
                        keep(key, flight.values.get(key))
            if flight.values is None:
                flight.landed = flight.landed or asyncio.Event()
            if flight.landed:
                flight.landed.set()
