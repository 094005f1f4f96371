import asyncio

import pytest

from chirrup.derived.registry import Consumer
from chirrup.model import clock
from chirrup.model.errors import Unavailable
from chirrup.model.events.posts import Posted
from chirrup.store import log
from chirrup.worker import consuming, replay
from chirrup.worker.lag import lag_seconds
from chirrup.worker.runner import Worker, repeating
from tests.support.server import ids
from tests.support.waiting import until

TALLY = (0, 99)  # a count that belongs to nobody


class Probe:
    """A consumer that notes each post, and counts it in SQL."""

    def __init__(self):
        self.seen, self.errors = [], {}
        self.consumer = Consumer("probe", self.handle)

    def worker_on(self, server):
        return Worker(server.core, [self.consumer])

    async def handle(self, core, entries):
        posts = [str(e.post_id) for entry in entries for e in entry.events if type(e) is Posted]
        for id in self.errors.keys() & posts:
            raise self.errors[id]
        self.seen += posts

        async def work(tx):
            tx.count(*TALLY, len(posts))

        return work


async def tally(server):
    sql = "SELECT amount FROM counts WHERE subject_id = $1 AND counter = $2"
    return sum(await server.core.db.column(sql, *TALLY))


async def post_some(server, names="ada bob eve dan"):
    people = await server.people(names)
    return ids([await person.post() for person in people * 2])


@pytest.fixture
def probe():
    return Probe()


async def test_every_event_is_handled_once_and_in_order(server, probe, monkeypatch):
    monkeypatch.setattr(consuming, "BATCH", 3)
    posts = await post_some(server)

    await probe.worker_on(server).drain()
    await probe.worker_on(server).drain()

    assert probe.seen == posts
    assert await tally(server) == len(posts)


async def test_an_event_that_keeps_failing_blocks_nothing_and_can_be_retried(server, probe):
    posts = await post_some(server)
    probe.errors[posts[3]] = ValueError("bad luck")

    await probe.worker_on(server).drain()

    assert probe.seen == posts[:3] + posts[4:]
    [(consumer, _, error)] = await log.failures(server.core.db)
    assert (consumer, error) == ("probe", "ValueError('bad luck')")
    assert await replay.retry(server.core, probe.consumer) == (0, 1)
    probe.errors.clear()
    assert await replay.retry(server.core, probe.consumer) == (1, 0)
    assert await replay.retry(server.core, probe.consumer) == (0, 0)
    assert await tally(server) == len(posts)


async def test_events_wait_for_a_service_that_is_down(server, probe, advance_clock):
    posts = await post_some(server)
    probe.errors[posts[0]] = Unavailable("down")
    worker = probe.worker_on(server)

    with pytest.raises(Unavailable):
        await worker.drain()
    advance_clock(clock.HOUR)
    assert await lag_seconds(server.core.db, "probe") >= 3600
    probe.errors.clear()
    await worker.drain()

    assert probe.seen == posts
    assert await lag_seconds(server.core.db, "probe") == 0
    assert not await log.failures(server.core.db)


async def test_two_that_read_the_same_batch_commit_it_once(server, probe):
    posts = await post_some(server)
    both_have_it = asyncio.Barrier(2)

    async def handle(core, entries):
        await both_have_it.wait()
        return await probe.handle(core, entries)

    cursors = [consuming.Cursor(server.core, Consumer("probe", handle)) for _ in range(2)]
    for cursor in cursors:
        await cursor.assign(set(range(server.core.db.partitions)))
    await asyncio.gather(*(cursor.catch_up() for cursor in cursors))

    assert probe.seen == posts * 2
    assert await tally(server) == len(posts)


async def test_a_running_worker_notices_a_rewind(server, probe, advance_clock, monkeypatch):
    monkeypatch.setattr(consuming, "_LOOK_SECONDS", 0.05)
    async with repeating(probe.worker_on(server).steps()):
        old = await post_some(server, "ada bob")
        advance_clock(clock.HOUR)
        recent = await post_some(server, "eve dan")

        async def all_are_counted():
            return await tally(server) == len(old + recent)

        await until(all_are_counted, "all are handled")
        await replay.rewind(server.core, "probe", clock.now() - clock.MINUTE)
        await until(lambda: probe.seen == old + recent + recent, "the recent ones come again")


async def test_rewinding_never_skips_ahead(server, probe, advance_clock):
    ada = await server.person("ada")
    await probe.worker_on(server).drain()
    unhandled = await ada.post()
    advance_clock(clock.HOUR)

    await replay.rewind(server.core, "probe", clock.now() - clock.MINUTE)
    await probe.worker_on(server).drain()

    assert probe.seen == [unhandled["id"]]


async def test_one_worker_takes_over_from_another(start_server, probe):
    one, other = await start_server(), await start_server()
    leaving, staying = probe.worker_on(one), probe.worker_on(other)
    parts = one.core.db.partitions

    async with repeating(staying.steps()):
        async with repeating(leaving.steps()):
            shares = sorted([parts // 2, parts - parts // 2])
            await until(
                lambda: sorted([len(leaving.parts), len(staying.parts)]) == shares, "shared"
            )
            posts = await post_some(one)
        await one.stop()
        posts += await post_some(other, "fay gus hal ivy")

        async def all_are_counted():
            return await tally(other) == len(posts)

        await until(all_are_counted, "all are handled")
    assert set(probe.seen) == set(posts)
