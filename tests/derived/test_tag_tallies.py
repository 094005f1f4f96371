import asyncio

import pytest

from chirrup.derived import tag_tallies
from chirrup.model import clock
from chirrup.reads import tags as reads
from chirrup.store import tag_tallies as store


@pytest.fixture
async def busy(server, advance_clock, monkeypatch):
    """Ada, who tagged one post yesterday and three today, and the last of those."""
    monkeypatch.setattr(reads, "_BUSY", 1)
    monkeypatch.setattr(tag_tallies, "_VERY_BUSY", 1)
    advance_clock(clock.DAY - clock.now() % clock.DAY)
    [ada] = await server.people("ada")
    await ada.post("#busy")
    advance_clock(clock.DAY)
    posts = [await ada.post("#busy") for _ in range(3)]
    advance_clock(2 * clock.MINUTE)
    return ada, posts[-1]


async def test_a_deletion_during_a_round_leaves_the_earlier_days_tallied(server, busy, monkeypatch):
    ada, post = busy
    count = tag_tallies._tally

    async def count_and_then_delete(db, tag):
        tally = await count(db, tag)
        await ada.delete(post)
        return tally

    monkeypatch.setattr(tag_tallies, "_tally", count_and_then_delete)
    await tag_tallies.tally_tags(server.core)

    kept = await store.of(server.core.db, ["busy"])
    assert kept["busy"].days == {clock.now() // clock.DAY - 1: (1, 1)}


@pytest.mark.cluster
async def test_a_deletion_that_is_open_as_a_round_begins_is_not_tallied(server, busy, monkeypatch):
    ada, post = busy
    cut_back, has_cut, may_commit = store.cut_back, asyncio.Event(), asyncio.Event()

    async def slow_cut(*arguments):
        await cut_back(*arguments)
        has_cut.set()
        await may_commit.wait()

    monkeypatch.setattr(store, "cut_back", slow_cut)
    deletion = asyncio.create_task(ada.delete(post))
    await has_cut.wait()
    tallying = asyncio.create_task(tag_tallies.tally_tags(server.core))
    await asyncio.wait([tallying], timeout=0.3)
    may_commit.set()
    await asyncio.gather(deletion, tallying)

    assert (await ada.get("tags/busy"))["history"][0]["uses"] == "2"


@pytest.mark.cluster
async def test_nor_is_one_that_waits_for_a_round_to_begin(server, busy, monkeypatch):
    ada, post = busy
    begin, has_begun, may_commit = store.begin, asyncio.Event(), asyncio.Event()
    cut_back, is_counted = store.cut_back, asyncio.Event()
    count = tag_tallies._tally

    async def slow_begin(tx, tags):
        await begin(tx, tags)
        has_begun.set()
        await may_commit.wait()

    async def slow_cut(*arguments):
        await cut_back(*arguments)
        await is_counted.wait()

    async def count_and_tell(db, tag):
        tally = await count(db, tag)
        is_counted.set()
        return tally

    monkeypatch.setattr(store, "begin", slow_begin)
    monkeypatch.setattr(store, "cut_back", slow_cut)
    monkeypatch.setattr(tag_tallies, "_tally", count_and_tell)
    tallying = asyncio.create_task(tag_tallies.tally_tags(server.core))
    await has_begun.wait()
    deletion = asyncio.create_task(ada.delete(post))
    await asyncio.wait([deletion], timeout=0.3)
    may_commit.set()
    await asyncio.gather(deletion, tallying)

    assert (await ada.get("tags/busy"))["history"][0]["uses"] == "2"


@pytest.mark.cluster
async def test_a_round_that_waits_for_a_slow_writer_holds_up_no_deletion(server, busy):
    bo = await server.person("bo")
    post = await bo.post("#other")
    is_writing, may_end = asyncio.Event(), asyncio.Event()

    async def slow(tx):
        await store.cut_back(tx, ["unrelated"], 1)
        is_writing.set()
        await may_end.wait()

    writing = asyncio.create_task(server.core.write(5, slow))
    await is_writing.wait()
    tallying = asyncio.create_task(tag_tallies.tally_tags(server.core))
    waiting = "SELECT 1 FROM pg_locks WHERE relation = 'tag_tallies'::regclass AND NOT granted"
    try:
        async with asyncio.timeout(8):
            while not await server.core.db.column(waiting):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            assert not tallying.done()
            await bo.delete(post)
    finally:
        may_end.set()
        await asyncio.gather(writing, tallying, return_exceptions=True)
