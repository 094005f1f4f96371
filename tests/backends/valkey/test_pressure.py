"""What gives way when fan-out lags, and when SQL has to do without the caches."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from chirrup import metrics
from chirrup.model import clock
from chirrup.worker.backpressure import Backpressure
from tests.support.server import ids
from tests.support.waiting import until

pytestmark = pytest.mark.cluster


async def test_the_threshold_halves_until_the_lag_clears(start_server, advance_clock):
    server = await start_server(celebrity_threshold=4)
    backpressure = Backpressure(server.core, "windows")
    alice, bob, carol = await server.people("alice bob carol")
    for fan in bob, carol:
        await fan.follow(alice)
        await fan.home()
    posts = [await alice.post()]
    for seconds, threshold in (40, 4), (21, 2), (60, 1), (600, 1):
        advance_clock(seconds * clock.SECOND)
        await backpressure.adjust()
        assert server.core.celebrity_threshold == threshold
        posts.append(await alice.post())
    lag = metrics.REGISTRY.get_sample_value("chirrup_consumer_lag_seconds", {"consumer": "windows"})
    assert lag > 721
    await server.settle()
    await backpressure.adjust()
    assert server.core.celebrity_threshold == 4
    assert ids(await bob.home()) == ids(posts)[::-1]


@asynccontextmanager
async def saturating(db):
    is_busy = True

    async def keep_busy():
        while is_busy:
            await db.fetch("SELECT pg_sleep(0.02)")

    queries = asyncio.gather(*(keep_busy() for _ in range(200)))
    await until(lambda: db.is_saturated, "queries wait")
    yield
    is_busy = False
    await queries


async def test_saturated_sql_serves_the_closest_accounts_and_sheds_the_rest(server, monkeypatch):
    reader, *followed = await server.people(" ".join(f"p{n}" for n in range(24)))
    await reader.follow(*followed)
    posts = [await person.post() for person in followed]
    await reader.act("favourite", posts[22])
    await reader.act("reblog", posts[21])
    reply = await reader.reply(posts[20])
    everything = ids(await reader.get("timelines/home", limit=40))

    async with saturating(server.core.db):
        healthy = await reader.call("GET", "timelines/home", limit=40)
        monkeypatch.setattr(type(server.core.caches), "is_down", True)
        degraded, poll, public, page, health, written = await asyncio.gather(
            reader.call("GET", "timelines/home", limit=40, max_id=int(reply["id"]) + 1),
            reader.call("GET", "timelines/home", since_id=1),
            reader.call("GET", "timelines/public"),
            server.http.get("/explore", headers={"accept": "text/html"}),
            reader.call("GET", "/health"),
            reader.call("POST", "statuses", status="Writes go on"),
        )
    assert "x-chirrup-degraded" not in healthy.headers
    assert degraded.headers["x-chirrup-degraded"] == "closest-accounts"
    assert ids(degraded.json()) == [id for id in everything if id not in ids(posts[17:20])]
    assert "<h1>Busy right now" in page.text
    assert "too busy" in public.json()["error"]
    for shed in poll, public, page:
        assert (shed.status_code, shed.headers["retry-after"]) == (503, "2")
    assert health.status_code == written.status_code == 200

    await until(lambda: not server.core.db.is_saturated, "SQL has caught up")
    assert ids(await reader.get("timelines/home", limit=40))[1:] == everything
