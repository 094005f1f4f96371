import itertools
import random

import pytest

from chirrup.model import clock
from chirrup.ranking import scrolls
from chirrup.ranking.pipeline import FEEDS
from chirrup.store import ranking as store
from tests.support.checks import rebuild
from tests.support.ranking import CATCH_UP, FOR_YOU, TOP, WEIGHTS, ranked
from tests.support.server import ids
from tests.support.streams import EventStream


@pytest.fixture
async def town(server, advance_clock, monkeypatch):
    """Ada follows three authors. The feeds rank 12 of their 24 posts."""
    for name, pipeline in FEEDS.items():
        monkeypatch.setitem(FEEDS, name, pipeline._replace(size=12))
    ada, fan, *authors = await server.people("ada fan bob cat dan")
    await ada.follow(*authors)
    posts = []
    for author in authors * 8:
        posts.append(await author.post())
        advance_clock(clock.MINUTE)
    for post in random.Random(1).sample(posts[8:], 6):
        await fan.act("favourite", post)
    await server.settle()
    return ada, fan, authors, posts


@pytest.mark.parametrize("feed", [FOR_YOU, TOP, CATCH_UP])
async def test_a_scroll_is_frozen_on_any_process(town, server, start_server, feed):
    ada, fan, authors, posts = town
    other = await start_server()
    expected = await ranked(ada, feed, limit=40)
    assert sorted(expected) == sorted(ids(posts))
    assert expected[12:] == sorted(expected[12:], reverse=True) != expected[:12]
    response = await ada.call("GET", feed, limit=5)
    seen = ids(response.json())
    for process in itertools.cycle((other, server)):
        if "next" not in response.links:
            break
        await fan.act("favourite", {"id": expected[-len(seen) // 5]})
        await authors[0].post("meanwhile")
        await rebuild(server)
        await ranked(ada, feed)  # another tab
        response = await ada.on(process).request("GET", response.links["next"]["url"])
        seen += ids(response.json())
    assert seen == expected


async def test_a_plain_status_id_goes_on_after_that_post(town, server, start_server):
    ada, fan, _, _ = town
    expected = await ranked(ada, "timelines/list/7001", limit=40)
    await fan.act("reblog", {"id": expected[-1]})
    await server.restart()
    other = await start_server()
    seen = expected[:5]
    while page := await ada.on(other).get("timelines/list/7001", limit=5, max_id=seen[-1]):
        seen += ids(page)
    assert seen == expected


async def test_policy_applies_at_each_page(town, server):
    ada, _, (bob, cat, dan), posts = town
    first = await ada.call("GET", FOR_YOU, limit=3)
    unseen = [post for post in posts if post["id"] not in ids(first.json())]
    doomed = [post for post in unseen if post["account"]["id"] == dan.id][-1]
    await bob.act("block", ada)
    await ada.act("mute", cat)
    await dan.delete(doomed)
    second = await ada.request("GET", first.links["next"]["url"])
    assert len(second.json()) == 3
    rest = await ada.scroll(first.links["next"]["url"])
    assert sorted(ids(rest)) == ids(
        [post for post in unseen if post["account"]["id"] == dan.id and post != doomed]
    )


async def test_scrolls_are_bounded_and_a_lost_one_skips_nothing(town, server, advance_clock):
    ada, fan, _, posts = town
    first = await ada.call("GET", TOP, limit=3)
    for _ in range(scrolls.PER_READER + 2):
        await ada.get(TOP, limit=1)
    await server.restart()
    assert len(await server.core.db.column("SELECT began FROM scrolls")) == scrolls.PER_READER
    advance_clock(clock.MINUTE)
    rest = ids(await ada.scroll(first.links["next"]["url"]))
    assert rest == sorted(rest, reverse=True)
    assert {*rest, *ids(first.json())} == set(ids(posts))
    assert len(set(rest)) == len(rest)
    # Another reader's cursor leads to nothing of theirs.
    assert await fan.scroll(first.links["next"]["url"]) == []


async def test_a_scroll_goes_on_in_memory_if_it_cannot_be_saved(town, monkeypatch):
    async def refuse(*arguments):
        raise OSError("The disk is full")

    monkeypatch.setattr(store, "add_scrolls", refuse)
    ada, _, _, posts = town
    assert sorted(ids(await ada.scroll(FOR_YOU, limit=5))) == ids(posts)


async def test_a_poll_brings_only_new_posts_and_leaves_the_scroll(town, server):
    ada, _, (bob, _, _), _ = town
    path = "timelines/list/7001"
    expected = await ranked(ada, path, limit=40)
    assert await ranked(ada, path, since_id=expected[0]) == []
    news = [await bob.post() for _ in range(3)][::-1]
    assert await ranked(ada, path, since_id=expected[0], limit=2) == ids(news[:2])
    assert await ranked(ada, path, min_id=expected[0], limit=2) == ids(news[1:])
    assert await ranked(ada, path, max_id=news[1]["id"], since_id=expected[0]) == ids(news[2:])
    assert await ranked(ada, path, max_id=expected[4], limit=40) == expected[5:]


@pytest.mark.parametrize("cursor", ["0", "1", "9" * 19, "9" * 39, "9" * 40, "1" + "0" * 39])
async def test_a_made_up_cursor_is_answered(server, cursor):
    ada = await server.person("ada")
    assert await ada.get(FOR_YOU, max_id=cursor) == []


async def test_the_feeds_are_read_only_lists_beside_real_ones(server):
    ada, bob = await server.people("ada bob")
    await ada.follow(bob)
    real = await ada.do("lists", title="Friends")
    lists = await ada.get("lists")
    assert [each["title"] for each in lists] == ["Friends", "For you", "Top", "Catch up"]
    path = f"lists/{lists[1]['id']}"
    assert (await ada.get(path), await ada.get(f"{path}/accounts")) == (lists[1], [])
    for method, end in (
        ("PUT", ""),
        ("DELETE", ""),
        ("POST", "/accounts"),
        ("DELETE", "/accounts"),
    ):
        response = await ada.call(method, path + end, title="Mine", account_ids=[bob.id])
        assert (response.status_code, "cannot be changed" in response.text) == (422, True)
    async with EventStream(ada, "/api/v1/streaming/list", list=lists[1]["id"]) as stream:
        assert stream.response.status_code == 200
    await server.restart(feed_lists=False)
    assert await ada.get("lists") == [real]
    for gone in (path, f"timelines/list/{lists[1]['id']}"):
        assert (await ada.call("GET", gone)).status_code == 404
    assert await ada.get(FOR_YOU) == []


async def test_paging_down_from_a_poll_leads_into_the_scroll(town):
    ada, _, (bob, _, _), _ = town
    expected = await ranked(ada, limit=40)
    news = ids([await bob.post() for _ in range(4)])[::-1]
    await ada.server.settle()
    for limit in (2, 3):
        assert ids(await ada.scroll(FOR_YOU, since_id=expected[0], limit=limit)) == news + expected


async def test_refreshing_one_feed_keeps_the_scroll_of_another(town, server):
    ada, _, _, _ = town
    expected = await ranked(ada, limit=40)
    for _ in range(scrolls.PER_READER):
        await ada.get(TOP, limit=1)
    await server.restart()
    assert await ranked(ada, max_id=expected[2], limit=40) == expected[3:]


async def test_a_plain_status_id_finds_a_scroll_that_is_not_yet_written(town, server, start_server):
    ada, _, _, _ = town
    other = await start_server()
    await ada.get(FOR_YOU)
    await ada.ok("PUT", WEIGHTS, engagement=0, quality=0)
    expected = ids(await ada.get(FOR_YOU, limit=40))  # while the writer rests
    assert ids(await ada.on(other).get(FOR_YOU, max_id=expected[0], limit=40)) == expected[1:]


async def test_a_plain_status_id_stays_in_its_scroll_after_a_refresh(town, start_server):
    ada, _, _, _ = town
    other = await start_server()
    expected = await ranked(ada, limit=40)
    seen = ids(await ada.get(FOR_YOU, limit=3))
    await ada.ok("PUT", WEIGHTS, engagement=0, quality=0)
    refreshed = ids(await ada.get(FOR_YOU, limit=40))  # in another tab
    assert refreshed != expected

    for reader in ada.on(other), ada, ada.on(other):
        page = await reader.get(FOR_YOU, limit=7, max_id=seen[-1])
        assert await reader.get(FOR_YOU, limit=7, max_id=seen[-1]) == page
        seen += ids(page)
    assert seen == expected
