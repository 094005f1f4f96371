import asyncio

import pytest

from chirrup.actions import follows
from chirrup.model import clock
from chirrup.store import relations
from tests.support.server import ids
from tests.support.standing import suspend

FLAGS = ("following", "followed_by", "requested", "requested_by")


async def set_locked(person, locked=True):
    await person.ok("PATCH", "accounts/update_credentials", locked=locked)


async def standing(person, other):
    [relationship] = await person.get("accounts/relationships", id=[other.id])
    return {flag for flag in FLAGS if relationship[flag]}


async def counts(person):
    account = await person.get(f"accounts/{person.id}")
    return account["following_count"], account["followers_count"]


async def test_a_locked_account_is_followed_once_it_agrees(server):
    ada, bob, eve = await server.people("ada bob eve")
    await set_locked(bob)
    private = await bob.post(visibility="private")
    await ada.act("follow", bob, reblogs=False)
    await eve.follow(bob, bob)
    assert (await standing(ada, bob), await ada.home()) == ({"requested"}, [])
    assert ids(await bob.scroll("follow_requests", limit=1)) == [eve.id, ada.id]

    await asyncio.gather(*(bob.do(f"follow_requests/{ada.id}/authorize") for _ in range(4)))
    for _ in range(2):
        await bob.do(f"follow_requests/{eve.id}/reject")

    assert ids(await ada.home()) == ids([private])
    assert not (await ada.act("follow", bob))["showing_reblogs"]
    assert (await counts(bob), await standing(eve, bob)) == ((0, 1), set())
    assert (await bob.call("POST", f"follow_requests/{eve.id}/authorize")).status_code == 404


@pytest.mark.parametrize("ending", ["ada unfollow bob", "ada block bob", "bob block ada"])
async def test_a_request_is_dropped(server, ending):
    people = {person.name: person for person in await server.people("ada bob")}
    await set_locked(people["bob"])
    await people["ada"].follow(people["bob"])
    who, verb, whom = ending.split()
    await people[who].act(verb, people[whom])
    assert await people["bob"].get("follow_requests") == []


async def test_unlocking_lets_in_all_who_wait_or_ask_meanwhile(server, monkeypatch):
    monkeypatch.setattr(follows, "_REQUESTS_PER_BATCH", 2)
    bob, *askers = await server.people("bob a b c d e")
    await set_locked(bob)
    for asker in askers[:3]:
        await asker.follow(bob)
    await asyncio.gather(askers[3].follow(bob), set_locked(bob, False), askers[4].follow(bob))
    assert (await counts(bob), await bob.get("follow_requests")) == ((0, 5), [])


async def test_parallel_unfollows_count_once(server):
    ada, bob, cat = await server.people("ada bob cat")
    await asyncio.gather(*(each.follow(bob) for each in (ada, ada, cat)))
    await asyncio.gather(*(ada.act("unfollow", bob) for _ in range(10)))
    assert await counts(bob) == (0, 1)


async def test_a_removed_follower_loses_access_at_once(server):
    ada, bob = await server.people("ada bob")
    await ada.follow(bob)
    await bob.follow(ada)
    private = await bob.post(visibility="private")
    assert ids(await ada.home()) == ids([private])

    await bob.act("remove_from_followers", ada)

    assert (await ada.get("timelines/home"), await standing(bob, ada)) == ([], {"following"})


async def test_an_accounts_boosts_can_be_hidden(server):
    ada, bob, eve = await server.people("ada bob eve")
    own = await bob.post()
    boost = await bob.act("reblog", await eve.post())
    for reblogs, shown in [(False, [own]), (None, [own]), (True, [boost, own])]:
        await ada.act("follow", bob, reblogs=reblogs)
        assert ids(await ada.home()) == ids(shown)


async def test_a_timed_mute_ends_at_its_very_moment(server, monkeypatch):
    ada, bob, eve = await server.people("ada bob eve")
    await ada.follow(bob, eve)
    post, _ = await bob.post(), await eve.post()
    end = clock.now() + clock.MINUTE
    monkeypatch.setattr(clock, "now", lambda: end - clock.MINUTE)
    await ada.act("mute", eve)
    assert (await ada.act("mute", bob, duration=60))["muting_expires_at"] == clock.iso(end)

    monkeypatch.setattr(clock, "now", lambda: end - 1)
    assert await ada.home() == []
    assert [each["mute_expires_at"] for each in await ada.get("mutes")] == [clock.iso(end), None]

    monkeypatch.setattr(clock, "now", lambda: end)
    assert (ids(await ada.home()), ids(await ada.get("mutes"))) == (ids([post]), [eve.id])
    assert not (await ada.act("follow", bob))["muting"]
    await server.run_jobs()
    assert await relations.ended_mutes(server.core.db, end, 1) == []
    assert ids(await ada.get("mutes")) == [eve.id]


async def test_a_note_is_for_its_writer_alone(server):
    ada, bob = await server.people("ada bob")
    await ada.act("note", bob, comment="first")
    await ada.act("note", bob, comment="<b>owes me tea")
    assert (await ada.get("accounts/relationships", id=[bob.id]))[0]["note"] == "<b>owes me tea"
    assert (await bob.act("follow", ada))["note"] == ""
    too_long = await ada.call("POST", f"accounts/{bob.id}/note", comment="x" * 2001)
    assert too_long.status_code == 422
    assert (await ada.act("note", bob))["note"] == ""


async def test_an_endorsement_rests_on_a_follow(server):
    ada, bob, cat, eve = await server.people("ada bob cat eve")
    assert (await ada.call("POST", f"accounts/{bob.id}/endorse")).status_code == 422
    await ada.follow(bob, cat)
    assert (await ada.act("endorse", bob))["endorsed"]
    await ada.act("pin", cat)
    assert ids(await eve.get(f"accounts/{ada.id}/endorsements")) == [cat.id, bob.id]
    await ada.act("block", eve)
    assert await eve.get(f"accounts/{ada.id}/endorsements") == []

    await ada.act("unfollow", bob)
    await ada.act("unpin", cat)
    assert await ada.get("endorsements") == []


async def test_ties_to_an_inactive_account_can_be_undone(server):
    ada, bob, eve = await server.people("ada bob eve")
    await bob.follow(ada)
    for verb in ("follow", "mute", "endorse"):
        await ada.act(verb, bob)
    await ada.act("block", eve)
    await suspend(bob)
    await suspend(eve)
    assert await ada.get("accounts/relationships", id=[bob.id]) == []
    tied = await ada.get("accounts/relationships", id=[bob.id, 1], with_suspended=True)
    assert ids(tied) == [bob.id]

    for verb in ("unendorse", "unmute", "unfollow", "remove_from_followers"):
        await ada.act(verb, bob)
    assert not (await ada.act("unblock", eve))["blocking"]

    assert await counts(ada) == (0, 0)
    for id in (bob.id, 1):
        assert (await ada.call("POST", f"accounts/{id}/unfollow")).status_code == 404


@pytest.mark.parametrize("verb", ["unfollow", "remove_from_followers", "block"])
async def test_a_friendship_links_both_ways_until_either_ends_it(start_server, verb):
    ada, bob = await (await start_server(relationships="friend")).people("ada bob")
    await ada.follow(bob)
    await set_locked(bob, False)
    assert await standing(ada, bob) == {"requested"}
    await bob.do(f"follow_requests/{ada.id}/authorize")
    assert await standing(ada, bob) == {"following", "followed_by"}

    await bob.act(verb, ada)

    assert (await standing(ada, bob), await counts(ada)) == (set(), (0, 0))


async def test_crossing_requests_make_friends_and_the_limit_holds_for_both(start_server):
    server = await start_server(relationships="friend", max_follows=1)
    ada, bob, eve = await server.people("ada bob eve")
    await asyncio.gather(ada.follow(bob), bob.follow(ada), eve.follow(bob))
    assert await standing(ada, bob) == {"following", "followed_by"}

    for path in (f"follow_requests/{eve.id}/authorize", f"accounts/{eve.id}/follow"):
        assert (await bob.call("POST", path)).status_code == 422
    assert (await eve.call("POST", f"accounts/{ada.id}/follow")).status_code == 422
    assert (await standing(eve, bob), await counts(bob)) == ({"requested"}, (1, 1))
