"""The activity filter's slices never miss a post, and name few authors in vain."""

import asyncio
import random

import numpy as np
import pytest

from chirrup.backends.valkey import bloom
from chirrup.model import clock
from chirrup.model.ids import first_id_at
from chirrup.model.viewer import Authors
from chirrup.store import posts
from tests.support.caching import posted
from tests.support.server import ids
from tests.support.waiting import until

pytestmark = pytest.mark.cluster


async def heads(server, authors, pulled_only):
    await server.core.freshness.before_read()
    return await server.core.activity.heads(authors, pulled_only=pulled_only)


def test_a_filter_holds_its_members_and_few_others():
    everyone = first_id_at(1_800_000_000_000) + (np.arange(200_000, dtype=np.int64) << 16)
    members, others = everyone[::10].copy(), everyone[1::2].copy()
    stack = bloom.Stack([bloom.build(members)], [9])
    assert stack.heads(bloom.hashed(members)).all()
    assert np.count_nonzero(stack.heads(bloom.hashed(others))) < 0.005 * len(others)


async def test_no_post_is_missed_as_slices_are_sealed_and_merged(start_server, monkeypatch):
    monkeypatch.setattr("chirrup.backends.valkey.sealing._LAST_TIER", 2)
    servers = [await start_server(), await start_server()]
    chance = random.Random(3)
    authors = Authors(list(range(300)))
    newest, lacking, due = np.zeros(300, int), np.zeros(300, int), []
    for step in range(1, 80):
        activity = chance.choice(servers).core.activity
        for n in range(chance.randrange(5)):
            id = (step + chance.randrange(9)) * 1000 + step * 5 + n  # some come late
            post = posted(chance.randrange(200), id, pulled=chance.random() < 0.3)
            await activity.record([post] * chance.randint(1, 2))
            newest[post.account_id] = max(id, newest[post.account_id])
            if post.pulled:
                lacking[post.account_id] = max(id, lacking[post.account_id])
            else:
                due.append(post)
        if due and chance.random() < 0.8:
            await activity.record_delivery([due.pop(chance.randrange(len(due)))])
        if chance.random() < 0.6:
            await asyncio.gather(*(server.core.activity.seal() for server in servers))
        reader = chance.choice(servers)
        assert (await heads(reader, authors, False) >= newest).all()
        pulled = await heads(reader, authors, True)
        assert (pulled >= lacking).all()
        assert all(pulled[post.account_id] >= post.post_id for post in due)
    await heads(reader, authors, True)
    assert np.count_nonzero((await heads(reader, authors, True))[200:]) <= 3
    directory = reader.core.activity._copy.directory
    assert directory.floor
    assert len(directory.pulled) <= 6


async def test_slices_are_sealed_by_themselves(start_server, advance_clock):
    server = await start_server(celebrity_threshold=0)
    alice, bob = await server.people("alice bob")
    await bob.follow(alice)
    old = await alice.post()
    advance_clock(31 * clock.SECOND)
    await until(lambda: server.core.activity._copy.directory.pulled, "the slice is sealed")
    assert ids(await bob.get("timelines/home")) == [old["id"]]
    new = await alice.post()
    assert ids(await bob.get("timelines/home", since_id=old["id"])) == [new["id"]]


async def test_a_poll_stops_below_a_post_that_is_still_being_written(start_server):
    here, there = await start_server(), await start_server()
    alice, bob = await here.people("alice bob")
    first = await alice.post()
    async with there.core.activity.posting():
        second = await alice.post()
        assert await bob.get("timelines/public", min_id=first["id"]) == []
    assert ids(await bob.get("timelines/public", min_id=first["id"])) == [second["id"]]


@pytest.mark.cluster
@pytest.mark.parametrize("path", ["timelines/home", "timelines/direct", "conversations"])
async def test_a_first_page_waits_for_an_earlier_post(start_server, monkeypatch, path):
    here, there = await start_server(), await start_server()
    alice, bob, cat = await here.people("alice bob cat")
    await alice.follow(bob, cat)
    visibility = "public" if "home" in path else "direct"
    has_id, may_commit = asyncio.Event(), asyncio.Event()
    insert = posts.insert

    async def slow_insert(tx, post, tags):
        if post.account_id == int(bob.id):
            has_id.set()
            await may_commit.wait()
        await insert(tx, post, tags)

    monkeypatch.setattr(posts, "insert", slow_insert)
    slow = asyncio.create_task(bob.on(there).post("@alice", visibility=visibility))
    await has_id.wait()
    await asyncio.sleep(0.002)
    later = await cat.post("@alice", visibility=visibility)
    page = asyncio.create_task(alice.get(path))
    await asyncio.wait([page], timeout=0.2)
    may_commit.set()

    assert ids(each.get("last_status", each) for each in await page) == ids([later, await slow])
