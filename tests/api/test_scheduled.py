import asyncio

import pytest

from chirrup.model import clock
from tests.support.server import ids


def in_minutes(minutes):
    return clock.iso(clock.now() + minutes * clock.MINUTE)


async def test_a_scheduled_post_appears_once_at_its_time(start_server, advance_clock):
    server, other = await start_server(), await start_server()
    ada = await server.person("ada")
    poll = {"options": ["a", "b"], "expires_in": 600}
    scheduled = await ada.post("Later", scheduled_at=in_minutes(10), poll=poll)
    await server.run_jobs()
    assert await ada.home() == []
    assert await ada.get("scheduled_statuses") == [scheduled]

    advance_clock(11 * clock.MINUTE)
    await asyncio.gather(server.run_jobs(), other.run_jobs())

    [status] = await ada.home()
    assert (status["content"], status["poll"]["expired"]) == ("<p>Later</p>", False)
    assert await ada.get("scheduled_statuses") == []


async def test_only_its_author_sees_moves_or_cancels_it(server, advance_clock):
    ada, bob = await server.people("ada bob")
    path = f"scheduled_statuses/{(await ada.post(scheduled_at=in_minutes(10)))['id']}"
    later = in_minutes(60)
    for method in ("GET", "PUT", "DELETE"):
        assert (await bob.call(method, path, scheduled_at=later)).status_code == 404

    assert (await ada.ok("PUT", path, scheduled_at=later))["scheduled_at"] == later
    advance_clock(11 * clock.MINUTE)
    await server.run_jobs()
    await ada.ok("DELETE", path)
    advance_clock(clock.HOUR)
    await server.run_jobs()

    assert await ada.home() == []


async def test_one_that_can_no_longer_be_posted_is_kept_with_the_reason(server, advance_clock):
    ada, bob = await server.people("ada bob")
    parent = await bob.post()
    scheduled = await ada.reply(parent, "Long thoughts", scheduled_at=in_minutes(10))
    await bob.delete(parent)

    advance_clock(11 * clock.MINUTE)
    await server.run_jobs()

    [kept] = await ada.get("scheduled_statuses")
    assert (kept["id"], kept["params"]["text"]) == (scheduled["id"], "Long thoughts")
    assert "no longer available" in kept["error"]


async def test_a_retry_schedules_once(server):
    ada = await server.person("ada")
    request = {"json": {"status": "x", "scheduled_at": in_minutes(10)}}
    for _ in range(2):
        answer = await ada.request("POST", "statuses", {"Idempotency-Key": "k"}, **request)

    assert ids(await ada.get("scheduled_statuses")) == [answer.json()["id"]]


@pytest.mark.parametrize("time", ["tomorrow", "2001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00"])
async def test_a_bad_time_posts_nothing(server, time):
    ada = await server.person("ada")

    assert (await ada.call("POST", "statuses", status="x", scheduled_at=time)).status_code == 422
    assert await ada.home() == await ada.get("scheduled_statuses") == []
