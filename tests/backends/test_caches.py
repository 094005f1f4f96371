"""What every implementation of `Caches` promises. The deployment under test picks which."""

import asyncio
import random

from chirrup.backends.caches import Delivery
from chirrup.model.windows import Window
from tests.support.caching import Source

BIG = 2**62  # no double holds the ids above this


async def test_values_and_absences_are_loaded_once(server):
    source = Source(**{"a": "apple", "#é: {x}\n": "odd"})
    source.rows |= {7: "number", "7": "text"}
    for _ in range(3):
        await server.core.freshness.before_read()
        assert await server.core.load(source.cached, ["a", "b", "#é: {x}\n", "a"]) == {
            "a": "apple",
            "#é: {x}\n": "odd",
        }
        assert [await source.read(server, key) for key in (7, "7")] == ["number", "text"]
    assert source.loads == [["#é: {x}\n", "a", "b"], [7], ["7"]]


async def test_many_keys_at_once(server):
    source = Source()
    source.rows = {key: str(key) for key in range(0, 5000, 2)}
    assert await server.core.load(source.cached, range(5000)) == source.rows
    await server.core.caches.expire([("note", key) for key in range(5000)])
    source.rows = {}
    assert await server.core.load(source.cached, range(5000)) == {}


async def test_a_change_reaches_every_process_by_its_next_request(start_server):
    here, there = await start_server(), await start_server()
    source = Source(a="old", b="bystander")
    for server in here, there, here, there:
        assert [await source.read(server, key) for key in "ab"] == ["old", "bystander"]
    await source.change(here, "a", "new")
    assert await here.core.load_one(source.cached, "a") == "new"
    source.loads.clear()
    assert [await source.read(there, key) for key in "ab"] == ["new", "bystander"]
    assert ["b"] not in source.loads


async def test_a_thousand_concurrent_misses_cause_one_load(server):
    source = Source(a="viral")
    first = await source.slow_read(server, "a")
    others = [asyncio.create_task(source.read(server, "a")) for _ in range(999)]
    await asyncio.sleep(0.05)
    source.gate.set()
    assert await asyncio.gather(first, *others) == ["viral"] * 1000
    assert source.loads == [["a"]]


async def test_a_slow_reader_cannot_put_back_what_a_writer_removed(start_server):
    here, there = await start_server(), await start_server()
    source = Source(a="secret")
    slow = await source.slow_read(here, "a")
    await source.change(there, "a", "redacted")
    later = await source.slow_read(here, "a")
    source.gate.set()
    assert [await slow, await later] == ["secret", "redacted"]
    assert [await source.read(server, "a") for server in (here, there)] == ["redacted"] * 2


async def test_a_reader_that_gives_up_strands_nobody(server):
    source = Source(a="apple")
    first = await source.slow_read(server, "a")
    second = asyncio.create_task(source.read(server, "a"))
    await asyncio.sleep(0.01)
    first.cancel()
    source.gate.set()
    assert await second == "apple"


async def test_clearing_forgets_everything(server):
    source = Source(a="old")
    slow = await source.slow_read(server, "b")
    source.gate.set()
    assert await source.read(server, "a") == "old"
    source.rows = {"a": "new", "b": "new"}
    await server.core.caches.clear()
    await slow
    assert [await source.read(server, key) for key in "ab"] == ["new", "new"]


async def test_deliveries_go_to_windows_that_exist_or_are_being_built(server):
    source = Source("stream", Window, read=[1], building=[1], idle=[1])
    await source.read(server, "read")
    slow = await source.slow_read(server, "building")
    source.rows["building"].append(2)
    await server.core.caches.deliver([Delivery(source.cached, list(source.rows), 2)])
    source.gate.set()
    await slow
    found = [list((await source.read(server, key)).ids) for key in source.rows]
    assert found == [[1, 2], [1, 2], [1]]


async def test_a_reader_who_comes_while_a_window_is_built_sees_what_was_delivered(server):
    source = Source("stream", Window, building=[1])
    slow = await source.slow_read(server, "building")
    source.rows["building"].append(2)
    await server.core.caches.deliver([Delivery(source.cached, ["building"], 2)])
    later = asyncio.create_task(source.read(server, "building"))
    await asyncio.sleep(0.1)
    source.gate.set()
    await slow
    assert list((await later).ids) == [1, 2]
    assert list((await source.read(server, "building")).ids) == [1, 2]


async def test_a_window_holds_every_id_above_its_floor(start_server):
    """Whatever the order of deliveries, and however often each comes."""
    chance = random.Random(1)
    for size in 1, 5, 100:
        server = await start_server(window_size=size)
        source = Source("stream", Window)
        ids = source.rows[size] = [BIG + 1]
        await source.read(server, size)
        for step in range(70):
            more = [
                BIG + (step + chance.randrange(4) << 31) + (chance.randrange(9) << 15)
                for _ in range(9)
            ]
            ids += more
            await server.core.caches.deliver([Delivery(source.cached, [size], id) for id in more])
            window = await source.read(server, size)
            assert list(window.ids) == sorted({id for id in ids if id > window.floor})
            assert len(window.ids) <= size
        assert len(window.ids) > size // 2
        assert len(source.loads) == 1
