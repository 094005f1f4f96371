import asyncio

import pytest

from chirrup.derived.registry import Consumer
from chirrup.model import clock
from chirrup.model.errors import Unavailable
from chirrup.model.events.posts import Posted
from chirrup.store import log
from tests.support.server import ids


class Tally:
    """A consumer that adds a row for each post, with nothing to stop it adding one twice."""

    def __init__(self):
        self.fail_on, self.fail_late_on, self.is_down = set(), set(), False

    async def handle(self, core, entries):
        posts = [e.post_id for entry in entries for e in entry.events if type(e) is Posted]
        await asyncio.sleep(0)
        if self.is_down:
            raise Unavailable("The index is down")
        if self.fail_on.intersection(posts):
            raise ValueError("poison")

        async def effects(tx):
            await tx.execute_many("INSERT INTO tally VALUES ($1)", [(id,) for id in posts])
            if self.fail_late_on.intersection(posts):
                raise ValueError("poison")

        return effects

    def join(self, server):
        server.worker.consumers.append(Consumer("tally", self.handle))


@pytest.fixture
async def tally(server):
    await server.core.write(0, lambda tx: tx.run_script("CREATE TABLE tally (id BIGINT)"))
    tally = Tally()
    tally.join(server)
    return tally


@pytest.fixture
async def posts(server):
    ada = await server.person("ada")
    return [int(id) for id in ids([await ada.post() for _ in range(7)])]


async def tallied(server):
    return await server.core.db.column("SELECT id FROM tally ORDER BY id")


async def test_effects_happen_once_across_processes_and_restarts(
    server, start_server, tally, posts
):
    other = await start_server()
    tally.join(other)
    await asyncio.gather(server.settle(), other.settle())
    await server.restart()
    tally.join(server)
    await server.settle()
    assert await tallied(server) == posts


@pytest.mark.parametrize("stage", ["fail_on", "fail_late_on"])
async def test_a_failing_event_is_set_aside_and_blocks_nothing(server, tally, posts, stage):
    getattr(tally, stage).add(posts.pop(3))
    await server.settle()
    assert await tallied(server) == posts
    [(consumer, _, error)] = await log.failures(server.core.db)
    assert (consumer, "poison" in error) == ("tally", True)


async def test_an_outage_sets_nothing_aside(server, tally, posts):
    tally.is_down = True
    with pytest.raises(Unavailable):
        await server.settle()
    tally.is_down = False
    await server.settle()
    assert (await tallied(server), await log.failures(server.core.db)) == (posts, [])


async def test_pruning_keeps_a_week_and_what_a_consumer_still_needs(
    server, tally, posts, advance_clock
):
    async def old_events_after(days):
        advance_clock(days * clock.DAY)
        await server.worker.run_jobs()
        sql = "SELECT id FROM events WHERE id > $1 AND id < $2"
        return len(await server.core.db.column(sql, posts[0], posts[-1]))

    assert await old_events_after(days=8) >= 6
    await server.settle()
    assert await tallied(server) == posts
    assert await old_events_after(days=-2) >= 6
    assert await old_events_after(days=2) == 0
