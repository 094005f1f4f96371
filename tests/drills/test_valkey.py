"""While only the cache is at fault, no request fails, and nothing stale is ever served."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from bench.services.topologies import SentinelGroup, ValkeyCluster
from bench.services.valkey import Valkey
from chirrup.actions.security.oauth import note_revoked
from chirrup.model.oauth import digest
from chirrup.store.oauth import delete_token
from tests.drills.harness import Drill
from tests.support.caching import epochs, shards, until_cached

pytestmark = pytest.mark.cluster


class Secrets:
    """A post and a token that are cached, then withdrawn at the worst moment."""

    def __init__(self, drill):
        self._drill = drill

    async def plant(self):
        self._owner = await self._drill.observer.person("owner")
        self._post = await self._owner.post("Soon regretted")
        assert await self._statuses() == [200, 200]

    async def withdraw(self):
        await self._owner.delete(self._post)
        await self._drill.observer.core.write(0, self._revoke)
        await self.check()

    async def check(self):
        assert await self._statuses() == [404, 401]

    async def _revoke(self, tx):
        await delete_token(tx, digest(self._owner.token))
        note_revoked(tx, digest(self._owner.token))

    async def _statuses(self):
        http, login = self._drill.http, {"Authorization": f"Bearer {self._owner.token}"}
        post = await http.get(f"statuses/{self._post['id']}")
        home = await http.get("timelines/home", headers=login)
        return [post.status_code, home.status_code]


@pytest.fixture
def drilling(new_cluster_store, record_property):
    @asynccontextmanager
    async def drilling(servers, shard=0):
        """Also times how long after the block the broken shard is read again."""
        figures = []
        settings = new_cluster_store() | {"valkey_url": servers.url, "url": "http://chirrup.test"}
        async with Drill(settings, lambda _, text: figures.append(text)) as drill:
            await until_cached(drill.observer)
            secrets = Secrets(drill)
            await secrets.plant()
            broken = epochs(drill.observer)[shard]
            yield drill, secrets
            await until_cached(drill.observer, unlike=[broken])
            seconds = time.monotonic() - drill._acted_at
            await secrets.check()
        record_property("drill", f"{figures[0]}, cache back after {seconds:.1f} s")
        assert not drill.failed()

    return drilling


async def lose_with_a_stale_replica(drill, secrets, primary, replica):
    await asyncio.sleep(0.2)  # the replica has the secrets by now
    replica.freeze()
    primary.call("CLIENT KILL TYPE replica")
    await secrets.withdraw()
    await drill.run(primary.kill)
    replica.thaw()
    await secrets.check()


async def test_flush_valkey(drilling):
    with Valkey() as node:
        async with drilling(node) as (drill, secrets):
            await drill.run(node.call, "FLUSHALL")
            await secrets.withdraw()


async def test_freeze_and_thaw_valkey(drilling):
    with Valkey() as node:
        async with drilling(node) as (drill, secrets):
            await drill.run(node.freeze)
            await secrets.withdraw()
            await drill.requests(50)
            await drill.run(node.thaw)
            await secrets.check()


async def test_kill_a_sentinel_master(drilling):
    with SentinelGroup() as group:
        async with drilling(group) as (drill, secrets):
            await lose_with_a_stale_replica(drill, secrets, *group.primaries, *group.replicas)


@pytest.mark.parametrize("shard", [0, 1], ids=["with the board", "another"])
async def test_kill_a_cluster_shard(drilling, shard):
    with ValkeyCluster() as cluster:
        async with drilling(cluster, shard) as (drill, secrets):
            _, port = shards(drill.observer)[shard].epoch.place.address
            at = [node.port for node in cluster.primaries].index(port)
            nodes = cluster.primaries[at], cluster.replicas[at]
            await lose_with_a_stale_replica(drill, secrets, *nodes)
