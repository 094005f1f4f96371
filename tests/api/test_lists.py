import asyncio

import pytest

from chirrup.actions import lists as actions
from tests.support.server import ids


async def list_of(owner, *members, **options):
    id = (await owner.do("lists", title="Friends", **options))["id"]
    await owner.do(f"lists/{id}/accounts", account_ids=[member.id for member in members])
    return id


async def timeline(reader, id, **params):
    await reader.server.settle()
    return ids(await reader.scroll(f"timelines/list/{id}", **params))


async def test_a_list_is_made_changed_and_deleted(server):
    ada = await server.person("ada")
    made = await ada.do("lists", title=" Work ")
    path = f"lists/{made['id']}"
    assert made == {"id": made["id"], "title": "Work", "replies_policy": "list", "exclusive": False}

    changed = await ada.ok("PUT", path, exclusive=True, replies_policy="none")

    assert changed == made | {"exclusive": True, "replies_policy": "none"}
    assert (await ada.get(path), (await ada.get("lists"))[:-3]) == (changed, [changed])
    assert await timeline(ada, made["id"]) == []
    assert (await ada.call("PUT", path, title=" ")).status_code == 422
    assert await ada.ok("DELETE", path) == {}
    assert (await ada.call("GET", path)).status_code == 404


async def test_another_persons_list_answers_as_a_missing_one(server):
    ada, eve = await server.people("ada eve")
    id = await list_of(ada, ada)
    for method, path in [
        *((method, "lists/{}") for method in ("GET", "PUT", "DELETE")),
        *((method, "lists/{}/accounts") for method in ("GET", "POST", "DELETE")),
        ("GET", "timelines/list/{}"),
    ]:
        hidden, missing = [
            await eve.call(method, path.format(each), account_ids=[eve.id]) for each in (id, 1)
        ]
        assert (hidden.status_code, hidden.text) == (404, missing.text)
    assert ids(await ada.get(f"lists/{id}/accounts")) == [ada.id]
    assert await eve.get(f"accounts/{ada.id}/lists") == []


async def test_members_must_be_followed_and_are_paged(server):
    ada, bob, cat, eve = await server.people("ada bob cat eve")
    await ada.follow(bob, cat)
    id = await list_of(ada, bob)
    path = f"lists/{id}/accounts"

    refused = await ada.call("POST", path, account_ids=[cat.id, eve.id])
    assert (refused.status_code, "@eve" in refused.text) == (422, True)
    assert ids(await ada.get(path)) == [bob.id]

    await ada.do(path, account_ids=[bob.id, cat.id, cat.id])
    assert ids(await ada.scroll(path, limit=1)) == [cat.id, bob.id]
    assert ids(await ada.get(path, limit=0)) == [cat.id, bob.id]
    assert ids(await ada.get(f"accounts/{cat.id}/lists")) == [id]
    await ada.ok("DELETE", path, account_ids=[cat.id])
    assert ids(await ada.get(path)) == [bob.id]


@pytest.mark.parametrize("ending", ["unfollow", "block"])
async def test_a_member_leaves_when_the_follow_ends(server, ending):
    ada, bob, cat = await server.people("ada bob cat")
    await ada.follow(bob)
    await cat.follow(bob)
    id, bystanders = await list_of(ada, bob), await list_of(cat, bob)
    post = await bob.post()
    assert await timeline(ada, id) == [post["id"]]

    await ada.act(ending, bob)
    await ada.act("unblock", bob)
    await ada.follow(bob)

    assert (await timeline(ada, id), await ada.get(f"lists/{id}/accounts")) == ([], [])
    assert await timeline(cat, bystanders) == [post["id"]]


async def test_adding_a_member_races_an_unfollow(server):
    ada, bob = await server.people("ada bob")
    id = await list_of(ada)
    for _ in range(5):
        await ada.follow(bob)
        adding = ada.call("POST", f"lists/{id}/accounts", account_ids=[bob.id])
        await asyncio.gather(adding, ada.act("unfollow", bob))
        assert await ada.get(f"lists/{id}/accounts") == []


@pytest.mark.parametrize(
    ("policy", "shown"),
    [("none", "ada bob"), ("list", "ada bob cat"), ("followed", "ada bob cat dan")],
)
async def test_the_replies_policy_decides_whose_answers_show(server, policy, shown):
    people = ada, bob, cat, dan, _ = await server.people("ada bob cat dan eve")
    await ada.follow(bob, cat, dan)
    id = await list_of(ada, bob, cat, replies_policy=policy)
    answered = {(await bob.reply(await each.post()))["id"]: each.name for each in people}

    found = [answered[post] for post in await timeline(ada, id) if post in answered]

    assert sorted(found) == shown.split()


async def test_a_list_shows_a_boost_once_and_no_direct_post(server):
    ada, bob, cat, dan, eve = await server.people("ada bob cat dan eve")
    await ada.follow(bob, cat, dan)
    id = await list_of(ada, bob, cat)
    post = await eve.post()
    _, first, _ = [await each.act("reblog", post) for each in (dan, bob, cat)]
    private = await bob.post(visibility="private")
    await bob.post("@ada psst", visibility="direct")

    assert await timeline(ada, id) == ids([private, first])
    await ada.act("mute", eve)
    assert await timeline(ada, id) == ids([private])


@pytest.mark.parametrize("threshold", [0, 100])
async def test_an_exclusive_list_takes_its_members_out_of_home(start_server, threshold):
    server = await start_server(celebrity_threshold=threshold, window_size=2)
    ada, bob, cat = await server.people("ada bob cat")
    await ada.follow(bob, cat)
    await ada.do("tags/news/follow")
    other = await cat.post()
    posts = [await bob.post("#news") for _ in range(5)][::-1]
    await ada.home()

    id = await list_of(ada, bob, exclusive=True)

    assert ids(await ada.home()) == ids([other])
    assert await timeline(ada, id, limit=2) == ids(posts)
    await ada.ok("DELETE", f"lists/{id}")
    assert ids(await ada.home()) == ids([*posts, other])


async def test_the_limit_on_lists_holds_in_a_race(server, monkeypatch):
    monkeypatch.setattr(actions, "MAX_LISTS", 2)
    ada = await server.person("ada")
    answers = await asyncio.gather(*(ada.call("POST", "lists", title="x") for _ in range(5)))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 422, 422, 422]
