"""Caches over a dictionary in place of SQL, and a look inside the Valkey backend."""

import asyncio
from copy import copy

from chirrup.backends.caches import Cached
from chirrup.model.events.posts import Posted
from chirrup.model.posts import Visibility
from chirrup.model.windows import Window
from tests.support.waiting import until


class Source:
    """Its loads can be held up after they have read, as a slow query's answer is."""

    def __init__(self, name="note", value_type=str, **rows):
        self.rows = rows
        self.loads = []
        self.gate = asyncio.Event()
        self.gate.set()
        self.cached = Cached(name, value_type, self._load, megabytes=1, weigh=lambda _: 100)

    async def _load(self, core, keys):
        found = {key: copy(self.rows[key]) for key in keys if key in self.rows}
        self.loads.append(sorted(keys))
        await self.gate.wait()
        if self.cached.value_type is Window:
            size = core.settings.window_size
            return {key: Window.of_newest(sorted(ids)[::-1], size) for key, ids in found.items()}
        return found

    async def read(self, server, key):
        """As a new request does."""
        await server.core.freshness.before_read()
        return await server.core.load_one(self.cached, key)

    async def change(self, server, key, value):
        async def work(tx):
            tx.expire(self.cached, key)

        self.rows[key] = value
        await server.core.write(0, work)

    async def slow_read(self, server, key):
        """A read that has its value, and returns it when the gate opens."""
        loads = len(self.loads)
        self.gate.clear()
        task = asyncio.create_task(self.read(server, key))
        await until(lambda: len(self.loads) > loads, "the load has begun")
        return task


def posted(author, id, pulled=True):
    return Posted(id, author, Visibility.PUBLIC, pulled)


def shards(server):
    return server.core.caches._trust.shards


def epochs(server):
    return [shard.epoch.name for shard in shards(server)]


async def until_cached(server, *, unlike=()):
    """Waits until every shard is read again, and none of them under these epochs."""

    def is_cached():
        is_new = not set(unlike) & set(epochs(server))
        return is_new and all(shard.is_readable for shard in shards(server))

    await until(is_cached, "the caches are in use")
    await until(lambda: server.core.activity._copy.shard is shards(server)[0], "the board is new")
    await until(lambda: server.core.activity._copy.version, "the board has its slices")
