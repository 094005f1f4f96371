import pytest

from chirrup.actions import publishing
from chirrup.model import clock
from chirrup.model.posts import Mark
from chirrup.reads import marks
from tests.support.checks import differences
from tests.support.server import ids


async def test_bookmarks_and_favourites_list_in_the_order_marked(server):
    ada, bob = await server.people("ada bob")
    old, new = await ada.post(), await ada.post()
    for verb, path in (("bookmark", "bookmarks"), ("favourite", "favourites")):
        await bob.act(verb, new)
        await bob.act(verb, old)

        assert ids(await bob.scroll(path, limit=1)) == ids([old, new])
        assert await ada.get(path) == []
        await bob.act(f"un{verb}", old)
        assert ids(await bob.get(path)) == [new["id"]]


async def test_flags_are_right_on_posts_older_than_the_cached_marks(server, monkeypatch):
    monkeypatch.setattr(marks, "_RECENT", 3)
    ada = await server.person("ada")
    for _ in range(4):
        status = await ada.post()
        await ada.act("favourite", status)
        await ada.act("bookmark", status)

    home = await ada.scroll("timelines/home", limit=2)

    assert [(status["favourited"], status["bookmarked"]) for status in home] == [(True, True)] * 4


async def test_pins_are_ones_own_few_and_follow_visibility(server):
    ada, bob = await server.people("ada bob")
    pinned = [await ada.post(visibility=each) for each in ["private"] + ["public"] * 4]
    for status in pinned:
        assert (await ada.act("pin", status))["pinned"]

    one_more = await ada.post()
    assert (await ada.call("POST", f"statuses/{one_more['id']}/pin")).status_code == 422
    assert (await bob.call("POST", f"statuses/{one_more['id']}/pin")).status_code == 422
    assert ids(await bob.get(f"accounts/{ada.id}/statuses", pinned=True)) == ids(pinned[:0:-1])
    await ada.delete(pinned[0])
    assert (await ada.act("pin", one_more))["pinned"]


async def test_muting_any_post_mutes_its_whole_thread(server):
    ada, bob = await server.people("ada bob")
    root = await ada.post()
    reply = await bob.reply(root)

    assert (await ada.act("mute", reply))["muted"]
    assert (await ada.get(f"statuses/{root['id']}"))["muted"]
    assert not (await bob.get(f"statuses/{root['id']}"))["muted"]
    assert not (await ada.act("unmute", root))["muted"]


async def test_a_private_boost_is_not_listed_to_strangers(server):
    ada, bob, fan, eve = await server.people("ada bob fan eve")
    await fan.follow(bob)
    status = await ada.post()
    await bob.act("reblog", status, visibility="private")
    await eve.act("favourite", status)

    assert ids(await fan.get(f"statuses/{status['id']}/reblogged_by")) == [bob.id]
    assert await eve.get(f"statuses/{status['id']}/reblogged_by") == []
    assert ids(await bob.get(f"statuses/{status['id']}/favourited_by")) == [eve.id]


async def test_marks_can_be_undone_after_a_block_hides_the_post(server):
    ada, bob = await server.people("ada bob")
    status = await ada.post()
    await bob.act("favourite", status)
    await bob.act("reblog", status)
    await ada.act("block", bob)

    for verb in ("unfavourite", "unreblog"):
        assert (await bob.call("POST", f"statuses/{status['id']}/{verb}")).status_code == 404

    now = await ada.get(f"statuses/{status['id']}")
    assert (now["favourites_count"], now["reblogs_count"]) == (0, 0)


async def test_a_boost_is_as_private_as_ones_posts_unless_told_otherwise(server):
    ada, bob, cy = await server.people("ada bob cy")
    await bob.ok("PATCH", "accounts/update_credentials", source={"privacy": "private"})

    usual = await bob.act("reblog", await ada.post())
    loud = await bob.act("reblog", await ada.post(), visibility="public")

    assert usual["visibility"] == "private"
    assert ids(await cy.get(f"accounts/{bob.id}/statuses")) == [loud["id"]]


async def test_a_viral_post_vanishes_at_once_and_its_marks_go_in_batches(server, monkeypatch):
    monkeypatch.setattr(publishing, "_MARKS_AT_ONCE", 2)
    ada, *fans = await server.people("ada bob cy dee")
    viral, other = await ada.post(), await ada.post()
    await ada.act("pin", viral)
    for fan in fans:
        for verb in ("favourite", "reblog", "bookmark"):
            await fan.act(verb, viral)
        await fan.act("favourite", other)

    await ada.delete(viral)

    kinds = "SELECT kind FROM marks WHERE post_id = $1"
    left = await server.core.db.column(kinds, int(viral["id"]))
    assert len(left) in (7, 8)  # of ten, a batch and the pin are gone; the pin may be in the batch
    assert Mark.PIN not in left
    for fan in fans:
        assert await fan.home() == await fan.get("bookmarks") == []
        assert ids(await fan.get("favourites")) == [other["id"]]

    await server.restart()
    await server.run_jobs()

    assert await server.core.db.column(kinds, int(viral["id"])) == []
    assert await server.core.db.column("SELECT post_id FROM sweeps") == []
    assert [(await fan.get(f"accounts/{fan.id}"))["statuses_count"] for fan in fans] == [0, 0, 0]
    assert (await ada.get(f"statuses/{other['id']}"))["favourites_count"] == 3
    assert await differences(server) == []


@pytest.mark.cluster
async def test_a_boost_that_commits_after_the_deletion_is_swept(server, monkeypatch, advance_clock):
    ada, bob = await server.people("ada bob")
    status = await ada.post()

    async def publish_after_deletion(*arguments, **options):
        await ada.delete(status)
        await publishing.publish(*arguments, **options)

    monkeypatch.setattr("chirrup.actions.marks.publish", publish_after_deletion)
    assert (await bob.call("POST", f"statuses/{status['id']}/reblog")).status_code == 404
    assert (await bob.get(f"accounts/{bob.id}"))["statuses_count"] == 1

    advance_clock(clock.MINUTE)
    await server.run_jobs()

    assert (await bob.get(f"accounts/{bob.id}"))["statuses_count"] == 0
