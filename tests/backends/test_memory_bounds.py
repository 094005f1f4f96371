import weakref

from chirrup.backends.caches import Cached
from chirrup.backends.memory.caches import MemoryCaches

VALUE_BYTES = 10_000


class Value:
    pass


async def test_a_cache_keeps_to_its_size_and_keeps_what_is_in_use():
    alive, loaded = weakref.WeakSet(), []

    async def load(core, keys):
        loaded.extend(keys)
        values = {key: Value() for key in keys}
        alive.update(values.values())
        return values

    cached = Cached("values", Value, load, megabytes=1, weigh=lambda value: VALUE_BYTES)
    caches = MemoryCaches(window_size=4)
    for key in range(1, 1000):
        assert (await caches.get_many(cached, [0, key], None)).keys() == {0, key}
        assert len(alive) * VALUE_BYTES <= 2**20
    assert len(alive) > 50
    assert loaded.count(0) == 1


async def test_keys_that_do_not_exist_are_remembered_but_not_for_ever():
    loaded = []

    async def load(core, keys):
        loaded.extend(keys)
        return {}

    cached = Cached("nothing", Value, load, megabytes=1, weigh=lambda value: VALUE_BYTES)
    caches = MemoryCaches(window_size=4)
    for keys, times_loaded in [([0], 1), ([0], 1), (range(1, 20_000), 1), ([0], 2)]:
        assert await caches.get_many(cached, keys, None) == {}
        assert loaded.count(0) == times_loaded
