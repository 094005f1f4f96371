import asyncio
import importlib.util

import httpx
import pytest

from bench.services.valkey import Valkey
from chirrup.cli.database import opened_database
from chirrup.cli.migrating import move_into_cluster
from chirrup.model.errors import Conflict, Invalid, Refusal
from chirrup.model.settings import Settings
from chirrup.worker.lag import oldest_unhandled
from tests.support.process import Process, chirrup
from tests.support.server import Server
from tests.support.waiting import until

DATABASE, VALKEY = "postgresql://127.0.0.1/chirrup", "redis://127.0.0.1"


async def open_with(**settings):
    async with opened_database(Settings(**settings)):
        pass


@pytest.fixture
async def embedded(new_embedded_store):
    server = await Server(**new_embedded_store()).start()
    yield server
    await server.stop()


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"database_url": DATABASE}, "Set CHIRRUP_VALKEY_URL,"),
        ({"valkey_url": VALKEY}, "Set CHIRRUP_DATABASE_URL,"),
        ({"replica_urls": DATABASE}, "Set CHIRRUP_DATABASE_URL and CHIRRUP_VALKEY_URL"),
        ({"database_url": "mysql://", "valkey_url": VALKEY}, "must look like postgresql://"),
    ],
)
async def test_half_a_cluster_is_refused_with_advice(tmp_path, settings, advice):
    with pytest.raises(Invalid, match=advice):
        await open_with(data=tmp_path, **settings)


async def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)

    with pytest.raises(Invalid, match=r"needs the cluster extra, as asyncpg.*pip install "):
        await open_with(data=tmp_path, database_url=DATABASE, valkey_url=VALKEY)


async def test_a_database_that_does_not_exist_is_named(tmp_path, postgres):
    with pytest.raises(Refusal, match='CHIRRUP_DATABASE_URL: database "typo" does not exist'):
        await open_with(data=tmp_path, database_url=postgres.url_of("typo"), valkey_url=VALKEY)


def test_an_embedded_server_needs_no_worker(new_embedded_store):
    result = chirrup(new_embedded_store(), "worker", check=False)

    assert result.returncode == 1
    assert "`chirrup serve` runs the consumers itself" in result.stderr


def test_a_worker_serves_metrics_and_stops_cleanly(new_cluster_store):
    with Process(new_cluster_store(), command="worker") as worker:
        assert "chirrup_consumer_lag_seconds" in httpx.get(f"{worker.url}/metrics").text

    assert worker.process.returncode == 0
    assert worker.output().endswith("This worker has stopped\n")
    assert "Traceback" not in worker.output()


async def test_a_worker_reports_an_open_breaker(new_cluster_store):
    with Valkey() as node:
        settings = new_cluster_store() | {"valkey_url": node.url}
        with Process(settings, command="worker") as worker:
            node.kill()
            await until(
                lambda: "chirrup_breaker_open 1" in httpx.get(f"{worker.url}/metrics").text,
                "the worker says so",
            )


async def test_the_log_commands_name_each_consumer(server):
    await (await server.person("ada")).post()
    await server.settle()
    name = server.worker.consumers[-1].name

    assert f"{name}: 0.0 s behind, 0 set aside" in chirrup(server.settings, "log", "status").stdout
    assert name in chirrup(server.settings, "log", "rewind", "x", "--minutes=5", check=False).stderr
    chirrup(server.settings, "log", "rewind", name, "--minutes=5")
    assert await oldest_unhandled(server.core.db, name)


async def test_a_server_moves_into_a_cluster_whole(embedded, new_cluster_store):
    ada, bob = await embedded.people("ada bob")
    await ada.follow(bob)
    post = await bob.post(
        "Zoë asks #tea or coffee", poll={"options": ["a", "b"], "expires_in": 900}
    )
    await embedded.settle()
    await ada.act("favourite", post)  # its notification is still to be made
    paths = ["timelines/home", "timelines/tag/tea", "favourites", "accounts/verify_credentials"]
    before = [await ada.get(path) for path in paths]
    target = new_cluster_store()

    result = chirrup(embedded.settings, "migrate-to", target["database_url"], target["valkey_url"])

    assert "2 accounts and 1 posts" in result.stdout
    cluster = await Server(**target).start()
    try:
        assert [await ada.on(cluster).get(path) for path in paths] == before
        newer = await bob.on(cluster).post()
        assert (await ada.on(cluster).home())[0]["id"] == newer["id"]
        notifications = await bob.on(cluster).get("notifications")
        assert [each["type"] for each in notifications] == ["favourite", "follow"]
        with pytest.raises(Conflict, match="not empty"):
            await move_into_cluster(Settings(**target | {"data": embedded.settings["data"]}))
    finally:
        await cluster.stop()


async def test_a_move_keeps_nothing_if_the_source_changes(embedded, new_cluster_store):
    ada = await embedded.person("ada")
    settings = Settings(**new_cluster_store() | {"data": embedded.settings["data"]})

    moving = asyncio.create_task(move_into_cluster(settings))
    while not moving.done():
        await ada.post()

    with pytest.raises(Conflict, match="took writes during the copy"):
        await moving
    assert (await move_into_cluster(settings))["accounts"] == 1
