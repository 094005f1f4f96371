import pytest

from bench.services.postgres import Postgres
from chirrup.backends.postgres.session import PARTITIONS
from tests.drills.harness import Drill
from tests.support.waiting import until

pytestmark = pytest.mark.cluster


@pytest.fixture
def primary():
    with Postgres() as server:
        yield server


@pytest.fixture
def settings(primary, valkey, new_embedded_store):
    url = primary.create_database("drill")
    return new_embedded_store() | {"database_url": url, "valkey_url": valkey.url}


async def test_kill_a_worker_in_mid_batch(new_cluster_store, record_property):
    async with Drill(new_cluster_store(), record_property, workers=2) as drill:
        db = drill.observer.core.db
        here = "(SELECT oid FROM pg_database WHERE datname = current_database())"

        async def both_have_partitions():
            sql = f"SELECT DISTINCT pid FROM pg_locks WHERE classid = $1 AND database = {here}"
            return len(await db.column(sql, PARTITIONS)) == 2

        async def both_are_in_mid_batch():
            sql = """SELECT DISTINCT pid FROM pg_locks
                WHERE NOT granted AND relation = 'offsets'::regclass"""
            return len(await db.column(sql)) == 2 * len(drill.observer.worker.consumers)

        async def hold_up_commits_and_kill(tx):
            await tx.lock_tables("offsets")
            await until(both_are_in_mid_batch, "each consumer has a batch handled but not saved")
            await drill.run(drill.workers[0].kill)

        await until(both_have_partitions, "the workers share the partitions")
        await db.write(0, hold_up_commits_and_kill)

    assert not drill.failed()


@pytest.mark.parametrize("how", ["stop", "kill"])
async def test_restart_postgres(primary, settings, record_property, how):
    async with Drill(settings, record_property) as drill:
        await drill.run(getattr(primary, how))
        await drill.requests(60)
        await drill.run(primary.start)

    assert drill.failed("POST")
    assert all("Retry-After" in failure.headers for failure in drill.failed())


async def test_lag_a_replica(primary, settings, record_property):
    with Postgres(replica_of=primary) as replica:
        settings["replica_urls"] = replica.url_of("drill")
        async with Drill(settings, record_property) as drill:

            async def uses_replica():
                sql = "SELECT pg_is_in_recovery()"
                return await drill.observer.core.db.replica.column(sql) == [True]

            async def passes_it_over():
                return not await uses_replica()

            await until(uses_replica, "the replica is in use")
            await drill.run(replica.sql, "SELECT pg_wal_replay_pause()")
            await until(passes_it_over, "the replica is passed over")
            await drill.requests(60)
            await drill.run(replica.sql, "SELECT pg_wal_replay_resume()")
            await until(uses_replica, "the replica is in use again")

    assert not drill.failed()
