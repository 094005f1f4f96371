import pytest

from bench.services.postgres import Postgres
from chirrup.backends.postgres import replicas
from chirrup.model import clock
from tests.support.server import ids
from tests.support.waiting import until

pytestmark = pytest.mark.cluster


async def uses_replica(server):
    return await server.core.db.replica.column("SELECT pg_is_in_recovery()") == [True]


@pytest.fixture
async def replica(postgres, server):
    [name] = await server.core.db.column("SELECT current_database()")
    with Postgres(replica_of=postgres) as replica:
        replica.url = replica.url_of(name)
        yield replica


async def test_a_replica_is_used_only_while_it_is_up_and_ours(start_server, replica):
    misled = await start_server(replica_urls=replica.url_of("postgres"))
    server = await start_server(replica_urls=replica.url)

    await until(lambda: uses_replica(server), "the replica is in use")

    assert await server.core.db.column("SELECT pg_is_in_recovery()") == [False]
    assert not await uses_replica(misled)
    replica.stop()
    assert not await uses_replica(server)


async def test_old_pages_from_a_stale_replica_are_exact(
    server, start_server, replica, advance_clock, monkeypatch
):
    monkeypatch.setattr(replicas, "MOST_REPLICA_LAG", 3600)
    ada, bob, eve = await server.people("ada bob eve")
    await ada.follow(bob, eve)
    kept = [await bob.post() for _ in range(4)]
    deleted, _ = await bob.post(), await eve.post(visibility="private")
    kept.append(await bob.post())
    await server.settle()
    reader = ada.on(await start_server(replica_urls=replica.url, window_size=1))
    await until(lambda: uses_replica(reader.server), "the replica is in use")
    replica.sql("SELECT pg_wal_replay_pause()")
    advance_clock(clock.HOUR)
    asked, fetch = [], replicas.Replicas.fetch
    monkeypatch.setattr(
        replicas.Replicas, "fetch", lambda *call: asked.append(call) or fetch(*call)
    )

    await bob.delete(deleted)
    await eve.act("remove_from_followers", ada)
    kept += [await ada.post(), await ada.post()]

    assert ids(await reader.scroll("timelines/home", limit=2)) == ids(kept[::-1])
    assert asked
    assert await uses_replica(reader.server)
