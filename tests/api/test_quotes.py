from chirrup.store import counts
from tests.support.server import ids
from tests.support.streams import EventStream
from tests.support.waiting import until


async def quote(person, status, **params):
    return await person.post("Look", quoted_status_id=status["id"], **params)


async def test_a_quote_carries_the_post_and_a_link_for_older_apps(server):
    ada, bob = await server.people("ada bob")
    status = await ada.post("Wise words")

    quoting = await quote(bob, status)

    assert quoting["quote"]["state"] == "accepted"
    assert quoting["quote"]["quoted_status"]["quotes_count"] == 1
    assert quoting["content"].startswith(f'<p class="quote-inline">RE: <a href="{status["url"]}"')
    assert ids(await ada.get(f"statuses/{status['id']}/quotes")) == [quoting["id"]]


async def test_a_quote_inside_a_boosted_quote_is_only_named(server):
    ada, bob = await server.people("ada bob")
    first = await ada.post()
    third = await quote(ada, await quote(bob, first))

    boost = await bob.act("reblog", third)

    inner = boost["reblog"]["quote"]["quoted_status"]["quote"]
    assert inner == {"state": "accepted", "quoted_status_id": first["id"]}


async def test_a_hidden_quoted_post_looks_like_a_deleted_one(server):
    ada, bob, eve = await server.people("ada bob eve")
    status = await ada.post()
    path = f"statuses/{(await quote(bob, status))['id']}"
    await ada.act("block", eve)
    hidden = (await eve.get(path))["quote"]

    await ada.delete(status)

    assert hidden == (await bob.get(path))["quote"] == {"state": "deleted", "quoted_status": None}


async def test_the_author_chooses_who_may_quote(server):
    ada, fan, eve = await server.people("ada fan eve")
    await fan.follow(ada)
    status = await ada.post(quote_approval_policy="followers")
    path = f"statuses/{status['id']}"

    assert (await fan.get(path))["quote_approval"]["current_user"] == "automatic"
    assert (await eve.get(path))["quote_approval"]["current_user"] == "denied"
    await quote(fan, status)
    assert (await eve.call("POST", "statuses", quoted_status_id=status["id"])).status_code == 403
    await ada.ok("PUT", f"{path}/interaction_policy", quote_approval_policy="nobody")
    assert (await fan.call("POST", "statuses", quoted_status_id=status["id"])).status_code == 403


async def test_quoting_ones_own_private_post_stays_private(server):
    ada = await server.person("ada")

    quoting = await quote(ada, await ada.post(visibility="private"), visibility="public")

    assert quoting["visibility"] == "private"


async def test_the_quoted_author_can_revoke_a_quote(server):
    ada, bob = await server.people("ada bob")
    status = await ada.post()
    quoting = await quote(bob, status)
    revoke = f"statuses/{status['id']}/quotes/{quoting['id']}/revoke"
    assert (await bob.call("POST", revoke)).status_code == 403

    await ada.do(revoke)
    revoked = await ada.do(revoke)

    assert revoked["quote"] == {"state": "revoked", "quoted_status": None}
    assert revoked["content"] == "<p>Look</p>"
    assert (await bob.get(f"statuses/{status['id']}"))["quotes_count"] == 0
    await bob.delete(quoting)
    assert await counts.drift(server.core.db) == []


async def test_streams_hear_of_a_revoked_quote_and_nobody_is_notified(server):
    ada, bob, eve = await server.people("ada bob eve")
    await eve.follow(bob)
    status = await ada.post("Wise words")
    quoting = await quote(bob, status)
    await eve.act("reblog", quoting)
    await server.settle()

    async with EventStream(eve, "/api/v1/streaming/user") as stream:
        await ada.do(f"statuses/{status['id']}/quotes/{quoting['id']}/revoke")
        await server.settle()
        await until(lambda: "event: status.update" in stream.text, "the update comes")

    update = stream.text.partition("event: status.update")[2]
    assert '"state":"revoked"' in update
    assert "Wise words" not in update
    assert await eve.get("notifications") == []
