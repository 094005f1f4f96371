import asyncio

import pytest


async def at_once(person, verb, target):
    await asyncio.gather(*(person.act(verb, target) for _ in range(10)))


async def test_ten_follows_or_unfollows_at_once_count_once(server):
    ada, bob, cy = await server.people("ada bob cy")
    await cy.follow(ada)
    for verb, following in [("follow", 1), ("unfollow", 0)]:
        await at_once(bob, verb, ada)
        assert (await cy.get(f"accounts/{ada.id}"))["followers_count"] == 1 + following
        assert (await cy.get(f"accounts/{bob.id}"))["following_count"] == following


@pytest.mark.parametrize("verb", ["favourite", "reblog"])
async def test_ten_marks_or_undoings_at_once_count_once(server, verb):
    ada, bob, cy = await server.people("ada bob cy")
    status = await ada.post()
    await cy.act(verb, status)
    for action, count in [(verb, 2), (f"un{verb}", 1)]:
        await at_once(bob, action, status)
        assert (await ada.get(f"statuses/{status['id']}"))[f"{verb}s_count"] == count


async def test_a_post_deleted_twice_at_once_is_taken_off_once(server):
    ada, bob = await server.people("ada bob")
    root = await bob.post()
    await ada.reply(root)
    await ada.reply(root, visibility="direct")
    reply = await ada.reply(root)
    await bob.act("reblog", reply)

    await asyncio.gather(*(ada.call("DELETE", f"statuses/{reply['id']}") for _ in range(2)))

    root = await bob.get(f"statuses/{root['id']}")
    assert (root["replies_count"], root["account"]["statuses_count"]) == (1, 1)
    assert (await bob.get(f"accounts/{ada.id}"))["statuses_count"] == 1


async def test_max_follows_holds_against_follows_at_once(start_server):
    ada, *others = await (await start_server(max_follows=2)).people("ada bob cy dee eve")
    answers = await asyncio.gather(*(ada.call("POST", f"accounts/{o.id}/follow") for o in others))
    followed = [o for o, answer in zip(others, answers, strict=True) if answer.is_success]
    refused = [answer for answer in answers if not answer.is_success]
    assert [(a.status_code, "more than 2" in a.text) for a in refused] == [(422, True)] * 2

    await ada.follow(followed[0])
    await ada.act("unfollow", followed[1])
    await ada.follow(next(other for other in others if other not in followed))
    assert (await ada.get(f"accounts/{ada.id}"))["following_count"] == 2
