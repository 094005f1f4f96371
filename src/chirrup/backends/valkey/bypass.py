"""Loads from SQL for the keys of a shard that cannot be read."""

import asyncio
from collections.abc import Mapping
from typing import Any

from chirrup.backends.caches import Cached
from chirrup.backends.valkey import moment
from chirrup.model.events.base import CacheKey

_Load = tuple[set[CacheKey], "asyncio.Task[Mapping[Any, Any]]"]


class Bypass:
    """Requests share a query only until it starts: later, it could miss a write that they saw."""

    def __init__(self) -> None:
        self._gathering: dict[str, _Load] = {}

    async def load(
        self, cached: Cached[Any, Any], keys: list[CacheKey], core: Any
    ) -> dict[Any, Any]:
        if cached.name not in self._gathering:
            self._gathering[cached.name] = set(), asyncio.create_task(self._run(cached, core))
        wanted, task = self._gathering[cached.name]
        wanted.update(keys)
        values = await asyncio.shield(task)
        return {key: values[key] for key in keys if key in values}

    async def _run(self, cached: Cached[Any, Any], core: Any) -> Mapping[Any, Any]:
        wanted, _ = self._gathering.pop(cached.name)
        with moment.apart():
            return await cached.load(core, list(wanted))
